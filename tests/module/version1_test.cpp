// A module that the first release wrote. If a change fails these tests, it breaks the files that users have stored:
// mend the change, and leave the file as it is.
#include <array>

#include "module/samples.hpp"
#include "support/paths.hpp"
#include "tiller/device.hpp"
#include "tiller/graph_builder.hpp"

namespace tiller::test {
namespace {

using ::testing::Each;

Result<Module> open_version1() { return Module::open(data("modules/version1.tim").string()); }

TEST(Version1, OpensWithAllThatItHolds) {
  ASSIGN(const Module module, open_version1());
  std::vector<std::pair<ImageKind, Target>> images;
  for (const ImageInfo& image : module.images()) images.emplace_back(image.kind, image.target);
  EXPECT_THAT(images, ::testing::UnorderedElementsAre(std::pair(ImageKind::kCubin, Target{90, 0, 12000}),
                                                      std::pair(ImageKind::kPtx, Target{75, 0, 12010})));
  EXPECT_THAT(texts_of(module.kernels()),
              ElementsAre("fill(f32*, i32, f32)", "advance<float>(Checks, Array<const f32, 2>, Array<f32, 2>, f32)"));
  ASSIGN(const GlobalInfo* bias, module.global("bias"));
  EXPECT_EQ(bias->size, 4U);
}

TEST(Version1, IsWhatThisReleaseWritesForTheSameKernelsAndGraph) {
  ASSIGN(const Module module, open_version1());
  detail::ModuleContents contents = detail::contents_of(module);
  contents.graphs = {};
  ASSIGN(const GraphBuilder builder, GraphBuilder::create(must(detail::build_module(contents)), "grow"));
  ASSERT_OK(builder.add_step({.kernel = "fill", .arguments = {"cells", "count", "start"}, .cover = {"count"}}));
  ASSERT_OK(builder.begin_repeat(2));
  ASSERT_OK(builder.add_step({"advance<float>", {"a", "b", "factor"}, {{"b", 1}, {"b", 0}}}));
  ASSERT_OK(builder.add_step({"advance<float>", {"b", "a", "factor"}, {{"a", 1}, {"a", 0}}}));
  ASSERT_OK(builder.end_repeat());
  ASSIGN(const Module rebuilt, builder.finish());
  EXPECT_TRUE(as_text(rebuilt.bytes()) == as_text(module.bytes()));
}

class Version1OnDevice : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSIGN(const Device device, make_runtime().device(0));
    ASSIGN(const Module module, open_version1());
    ASSIGN(loaded_, device.load(module));
    ASSIGN(stream_, device.create_stream());
    ASSIGN(a_, stream_.upload(values_));
    ASSIGN(b_, stream_.upload(values_));
  }

  Result<void> grow(float factor) const {
    TILLER_TRY_ASSIGN(const Graph graph, loaded_.graph("grow"));
    TILLER_TRY_ASSIGN(const View a, a_.view({2, 3}));
    TILLER_TRY_ASSIGN(const View b, b_.view({2, 3}));
    TILLER_TRY(
        stream_.launch(graph, {{"cells", a_}, {"count", 6}, {"start", 1.0F}, {"a", a}, {"b", b}, {"factor", factor}}));
    return stream_.wait();
  }

  std::array<float, 6> values_ = {1, 2, 3, 4, 5, 6};
  LoadedModule loaded_;
  Stream stream_;
  Buffer<float> a_;
  Buffer<float> b_;
};

TEST_F(Version1OnDevice, AKernelReadsAStridedArray) {
  ASSIGN(const Kernel advance, loaded_.kernel("advance<float>"));
  ASSERT_OK(
      stream_.launch(advance, cover(2, 3), must(must(a_.view({2, 3})).transpose()), must(b_.view({3, 2})), 10.0F));
  ASSERT_OK(stream_.download(b_, values_));
  EXPECT_THAT(values_, ElementsAre(11, 41, 21, 51, 31, 61));
}

TEST_F(Version1OnDevice, TheGraphRepeatsAndSeesTheGlobal) {
  ASSERT_OK(grow(2));
  ASSERT_OK(stream_.download(a_, values_));
  EXPECT_THAT(values_, Each(31));

  ASSERT_OK(stream_.upload(std::array<float, 1>{0}, must(loaded_.global<float>("bias"))));
  ASSERT_OK(grow(2));
  ASSERT_OK(stream_.download(a_, values_));
  EXPECT_THAT(values_, Each(16));
}

TEST_F(Version1OnDevice, AFailedCheckIsReadWithItsValuesLineAndStep) {
  EXPECT_THAT(grow(-0.5F),
              FailsWith(Code::kKernelCheckFailed, AllOf(HasSubstr("factor -0.5 is not above 0"),
                                                        HasSubstr("version1.cu:17"), HasSubstr("step 1"))));

  ASSIGN(const Kernel advance, loaded_.kernel("advance<float>"));
  ASSERT_OK(
      stream_.launch(advance, cover(3, 2), must(must(a_.view({2, 3})).slice(1, 0, 2)), must(b_.view({2, 3})), 1.0F));
  EXPECT_THAT(stream_.wait(), FailsWith(Code::kKernelCheckFailed, HasSubstr("index 2 is out of range for axis 1")));
}

}  // namespace
}  // namespace tiller::test
