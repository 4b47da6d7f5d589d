// Targets, how types print, and which image a device gets.
#include "module/image/select.hpp"

#include "module/image/image.hpp"
#include "module/samples.hpp"

namespace tiller::test {
namespace {

TEST(Target, ReadsWhatItWrites) {
  EXPECT_THAT(Target::parse("sm_90a"), IsOkAndHolds(Target{90, 'a'}));
  for (const char* name : {"sm_50", "sm_87", "sm_90a", "sm_100f", "sm_121"}) {
    EXPECT_EQ(text_of(must(Target::parse(name))), name);
  }
}

TEST(Target, RefusesAnythingElse) {
  for (const char* name : {"", "sm_", "sm_a", "87", "8.7", "compute_87", "SM_87", "sm_8", "sm_087", "sm_-87", "sm_87 ",
                           "sm_87x", "sm_87a", "sm_90f", "sm_90aa", "sm_1000", "sm_99999999999"}) {
    EXPECT_THAT(Target::parse(name), FailsWith(Code::kInvalidArgument, HasSubstr(__FILE__))) << name;
  }
}

TEST(Signature, TypesPrintAsTheHeadersSay) {
  const std::vector<ElementType> elements = {kElementType<float>,
                                             kElementType<int64_t>,
                                             {TypeCode::kUInt, 8, 4},
                                             {TypeCode::kBfloat, 16, 1},
                                             {TypeCode::kComplex, 64, 1},
                                             kElementType<bool>,
                                             {},
                                             {TypeCode::kOpaque, 8, 12}};
  EXPECT_THAT(texts_of(elements),
              ElementsAre("f32", "i64", "u8x4", "bf16", "c64", "bool", "void", "struct of 12 bytes"));

  const std::vector<Parameter> parameters = {{.kind = ParameterKind::kPointer, .element = kElementType<float>},
                                             {.kind = ParameterKind::kPointer, .writable = true},
                                             {.kind = ParameterKind::kStruct, .size = 1},
                                             {.size = 8}};
  EXPECT_EQ(text_of(Signature{"k", "k", parameters}), "k(const f32*, void*, struct of 1 byte, 8 bytes)");
  EXPECT_EQ(text_of(Signature{"k", "k", {}}), "k()");

  char small[6];
  EXPECT_EQ(kMatrix.format(small, sizeof small), std::strlen("Array<f64, 2>"));
  EXPECT_STREQ(small, "Array");
}

TEST(DriverVersion, FollowsTheReleaseThatBroughtThePtx) {
  EXPECT_EQ(detail::oldest_driver_for_ptx(7, 8), 11080);
  EXPECT_EQ(detail::oldest_driver_for_ptx(8, 0), 12000);
  EXPECT_EQ(detail::oldest_driver_for_ptx(8, 5), 12050);
  EXPECT_EQ(detail::oldest_driver_for_ptx(8, 7), 12080);
  EXPECT_EQ(detail::oldest_driver_for_ptx(8, 8), 12090);
  EXPECT_EQ(detail::oldest_driver_for_ptx(9, 0), 13000);
  EXPECT_EQ(detail::oldest_driver_for_ptx(9, 4), 13040);
  EXPECT_EQ(detail::oldest_driver_for_cubin(12090), 12000);
}

class Select : public ::testing::Test {
 protected:
  ImageInfo cubin(Target target) const { return {ImageKind::kCubin, target, as_bytes(cubin_)}; }
  ImageInfo fatbin() const { return {ImageKind::kFatbin, {90}, as_bytes(fatbin_)}; }
  static ImageInfo ptx(Target target) { return {ImageKind::kPtx, target, as_bytes(kPtx)}; }

  // The positions of the usable images, best first.
  static Result<std::vector<long>> choose(const std::vector<ImageInfo>& images, Target device) {
    TILLER_TRY_ASSIGN(const Module module, detail::build_module({.images = images}));
    TILLER_TRY_ASSIGN(const auto usable, detail::usable_images(module, device));
    std::vector<long> positions;
    for (const ImageInfo* image : usable) positions.push_back(image - module.images().data());
    return positions;
  }

  // Which of a range of GPUs can run the image.
  static std::vector<int> gpus_for(const ImageInfo& image) {
    std::vector<int> gpus;
    for (const int sm : {75, 80, 86, 89, 90, 100, 101, 103, 110, 120, 121}) {
      if (choose({image}, {sm})) gpus.push_back(sm);
    }
    return gpus;
  }

 private:
  const std::string cubin_ = stored("sm_90a.cubin");
  const std::string fatbin_ = stored("default.fatbin");
};

TEST_F(Select, ACubinFitsItsMajorVersionAndPtxAnyLater) {
  EXPECT_THAT(gpus_for(cubin({80})), ElementsAre(80, 86, 89));
  EXPECT_THAT(gpus_for(cubin({86})), ElementsAre(86, 89));
  EXPECT_THAT(gpus_for(ptx({103})), ElementsAre(103, 110, 120, 121));
}

TEST_F(Select, ASuffixNarrowsCubinsAndPtxAlike) {
  EXPECT_THAT(gpus_for(cubin({100, 'a'})), ElementsAre(100));
  EXPECT_THAT(gpus_for(ptx({90, 'a'})), ElementsAre(90));
  EXPECT_THAT(gpus_for(cubin({100, 'f'})), ElementsAre(100, 103));
  EXPECT_THAT(gpus_for(ptx({120, 'f'})), ElementsAre(120, 121));
}

TEST_F(Select, AFatbinFitsWhatItsMembersDo) {
  EXPECT_THAT(gpus_for(fatbin()), ElementsAre(90, 100, 101, 103, 110, 120, 121));
}

TEST_F(Select, AFatbinFromANewerToolkitIsIncompatibleWithAnOlderMajorDriver) {
  EXPECT_THAT(
      choose({fatbin()}, {.sm = 90, .driver_version = 12060}),
      FailsWith(Code::kIncompatibleModule, HasSubstr("needs a driver for CUDA 13.0, and this one is for 12.6")));
  EXPECT_OK(choose({fatbin()}, {.sm = 90, .driver_version = 13000}));
}

TEST_F(Select, CubinsComeBeforeFatbinsAndPtxAndTheNearestFirst) {
  EXPECT_THAT(choose({ptx({75}), fatbin(), cubin({90}), ptx({89}), cubin({80}), cubin({90, 'a'})}, {90}),
              IsOkAndHolds(ElementsAre(5, 2, 1, 3, 0)));
  EXPECT_THAT(choose({cubin({80}), cubin({86}), cubin({89})}, {87}), IsOkAndHolds(ElementsAre(1, 0)));
}

TEST_F(Select, ADriverOneMinorVersionBehindTakesTheCubinButNotThePtx) {
  const ImageInfo too_new = ptx({80, 0, 12040});
  EXPECT_THAT(choose({too_new, cubin({80, 0, 12000})}, {86, 0, 12030}), IsOkAndHolds(ElementsAre(1)));
  EXPECT_THAT(choose({too_new}, {86, 0, 12040}), IsOkAndHolds(ElementsAre(0)));
  EXPECT_THAT(choose({too_new}, {86, 0, 12030}),
              FailsWith(Code::kIncompatibleModule,
                        AllOf(HasSubstr("PTX for sm_80, but it needs a driver for CUDA 12.4, and this one is for 12.3"),
                              HasSubstr("--arch sm_86"))));
}

TEST_F(Select, ACubinFromALaterMajorVersionNeedsANewDriver) {
  EXPECT_THAT(choose({cubin({87, 0, 13000})}, {87, 0, 12060}),
              FailsWith(Code::kIncompatibleModule, AllOf(HasSubstr("CUDA 13.0"), HasSubstr("with CUDA 12.6"))));
}

TEST_F(Select, WithNothingForTheDeviceListsBothSides) {
  EXPECT_THAT(
      choose({cubin({80}), cubin({90, 'a'}), ptx({80})}, {75, 0, 13000}),
      FailsWith(Code::kIncompatibleModule, AllOf(HasSubstr("this device, which is sm_75"),
                                                 HasSubstr("a cubin for sm_80, a cubin for sm_90a, PTX for sm_80"))));
  EXPECT_THAT(detail::usable_images(Module(), {75}), FailsWith(Code::kArgumentNull));
}

TEST_F(Select, SurvivesAnyAllocationFailure) {
  expect_survives_any_allocation_failure([&] { return choose({ptx({75}), fatbin()}, {90}); });
}

}  // namespace
}  // namespace tiller::test
