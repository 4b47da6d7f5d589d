#include "convert.hpp"

namespace tiller::capi {
namespace {

TiParameterInfo to_c(const Parameter& parameter, const char* name) {
  return {.kind = static_cast<TiParameterKind>(parameter.kind),
          .type = capi::to_c(parameter.element),
          .rank = parameter.rank,
          .writable = parameter.writable,
          .size = parameter.size,
          .alignment = parameter.alignment,
          .element_alignment = parameter.element_alignment,
          .name = name};
}

}  // namespace

TiTarget to_c(const Target& target) { return {target.sm, target.suffix, target.driver_version}; }

TiImageInfo to_c(const ImageInfo& image) {
  return {.kind = static_cast<TiImageKind>(image.kind),
          .target = to_c(image.target),
          .bytes = image.bytes.data(),
          .size = image.bytes.size()};
}

TiSignatureInfo to_c(const Signature& signature) {
  return {.parameter_count = count_of(signature.parameters),
          .name = signature.name.data(),
          .symbol = signature.symbol.data()};
}

Result<TiParameterInfo> parameter_at(const Signature& signature, uint32_t index) {
  TILLER_TRY_ASSIGN(const Parameter* parameter, item_at(signature.parameters, index, "parameter"));
  return to_c(*parameter, "");
}

Result<TiParameterInfo> argument_at(std::span<const GraphArgumentInfo> arguments, uint32_t index) {
  TILLER_TRY_ASSIGN(const GraphArgumentInfo* argument, item_at(arguments, index, "graph argument"));
  return to_c(argument->type, argument->name.data());
}

Result<detail::Vector<std::string_view>> to_texts(std::span<const char* const> texts, const char* name) {
  detail::Vector<std::string_view> views;
  TILLER_TRY(views.resize(texts.size()));
  for (size_t i = 0; i < texts.size(); ++i) {
    TILLER_ENSURE(texts[i] != nullptr, Code::kArgumentNull, "`{}[{}]` is null", name, i);
    views[i] = texts[i];
  }
  return views;
}

Result<View> to_view(const AnyBuffer& buffer, const TiView& view) {
  TILLER_ENSURE(view.rank <= kMaxRank, Code::kArgumentOutOfRange, "a view has rank {}, past the limit of {}", view.rank,
                kMaxRank);
  return buffer.view(Dims(view.extents, view.rank), Dims(view.strides, view.rank), view.offset, {});
}

Result<View> to_view(Call& call, const TiView* view) {
  REQUIRE(view);
  return to_view(USE(view->buffer), *view);
}

}  // namespace tiller::capi
