// tiller/c/launch.h, except for the start of ti_kernel_launch.

#include "launch.hpp"

#include <memory>

#include "convert.hpp"
#include "tiller/stream.hpp"

using namespace tiller;
using namespace tiller::capi;

namespace {

[[gnu::cold]] Error bad_argument(const TiArgument& given) {
  const ElementType type = to_type(given.type);
  switch (given.kind) {
    case TI_ARGUMENT_KIND_SCALAR:
      return make_error(Code::kInvalidArgument, "a {} does not fit in a TiArgument; use TI_ARGUMENT_KIND_BYTES", type);
    case TI_ARGUMENT_KIND_BYTES:
      if (given.value.bytes.data == nullptr) return Refusal{"value.bytes.data"}.error();
      return make_error(Code::kInvalidArgument, "a {} takes {} bytes, not {}", type, type.size(),
                        given.value.bytes.size);
    default: return make_error(Code::kArgumentOutOfRange, "{} is not a TiArgumentKind", given.kind);
  }
}

// A C list of arguments as C++ takes it. `Item` is Argument or NamedArgument.
template <class Item>
class ArgumentList {
 public:
  ArgumentList() {}  // NOLINT(modernize-use-equals-default): the storage is left as it is.
  ArgumentList(const ArgumentList&) = delete;
  ArgumentList& operator=(const ArgumentList&) = delete;
  ~ArgumentList() {
    std::destroy_n(views_, view_count_);
    if (items_ != usual_items_) detail::deallocate(items_, bytes_for(count_));
  }

  template <class Given>
  Result<void> convert(Call& call, std::span<const Given> list) {
    count_ = list.size();
    if (count_ > kUsualCount) TILLER_TRY(move_to_heap());
    Item* place = items_;
    for (const Given& given : list) {
      if (Result<void> done = convert(call, given, place++); !done) {
        return fail(done.error().with(detail::during("reading argument {}", &given - list.data())));
      }
    }
    return {};
  }

  std::span<const Item> items() const { return {items_, count_}; }

 private:
  static constexpr size_t kUsualCount = 64;

  static size_t bytes_for(size_t count) { return count * (sizeof(Item) + sizeof(View)); }

  Result<void> move_to_heap() {
    void* block = detail::allocate(bytes_for(count_));
    if (block == nullptr) return fail(detail::out_of_host_memory());
    items_ = static_cast<Item*>(block);
    views_ = reinterpret_cast<View*>(items_ + count_);
    return {};
  }

  Result<void> convert(Call& call, const TiNamedArgument& given, NamedArgument* place) {
    new (place) NamedArgument{REQUIRE(given.name), nullptr};
    return convert(call, given.value, &place->value);
  }

  Result<void> convert(Call& call, const TiArgument& given, Argument* place) {
    const auto& value = given.value;
    const ElementType type = to_type(given.type);
    if (given.kind == TI_ARGUMENT_KIND_BUFFER) {
      new (place) Argument(USE(value.buffer));
    } else if (given.kind == TI_ARGUMENT_KIND_SCALAR && type.size() <= sizeof value.scalar) {
      new (place) Argument(Argument::scalar(type, value.scalar));
    } else if (given.kind == TI_ARGUMENT_KIND_VIEW) {
      REQUIRE(value.view);
      TILLER_TRY_ASSIGN(View view, to_view(USE(value.view->buffer), *value.view));
      new (place) Argument(*new (views_ + view_count_++) View(std::move(view)));
    } else if (given.kind == TI_ARGUMENT_KIND_NULL) {
      new (place) Argument(nullptr);
    } else if (given.kind != TI_ARGUMENT_KIND_BYTES || value.bytes.data == nullptr) {
      return fail(bad_argument(given));
    } else if (given.type == 0) {
      new (place) Argument(Argument::bytes(value.bytes.data, value.bytes.size, value.bytes.alignment));
    } else {
      if (type.size() != value.bytes.size) return fail(bad_argument(given));
      new (place) Argument(Argument::scalar(type, value.bytes.data));
    }
    return {};
  }

  Item* items_ = usual_items_;
  View* views_ = usual_views_;
  size_t count_ = 0;
  size_t view_count_ = 0;
  union {
    Item usual_items_[kUsualCount];
  };
  union {
    View usual_views_[kUsualCount];
  };
};

}  // namespace

TiError capi::launch_any(TiKernel kernel, TiStream stream, const TiLaunchShape* shape, const TiArgument* arguments,
                         uint32_t argument_count) {
  return run(kLaunch.file, [&](Call& call) -> Result<void> {
    const Kernel& launched = USE(kernel);
    const Stream& queue = USE(stream);
    TILLER_TRY_ASSIGN(const LaunchShape converted, read_shape(REQUIRE(shape)));
    ArgumentList<Argument> list;
    TILLER_TRY(list.convert(call, ITEMS(arguments, argument_count)));
    return queue.launch_list(launched, converted, list.items(), call.site);
  });
}

TiError ti_graph_launch(TiGraph graph, TiStream stream, const TiNamedArgument* arguments, uint32_t argument_count) {
  return run(__func__, [&](Call& call) -> Result<void> {
    const Graph& launched = USE(graph);
    const Stream& queue = USE(stream);
    ArgumentList<NamedArgument> list;
    TILLER_TRY(list.convert(call, ITEMS(arguments, argument_count)));
    return queue.launch_list(launched, list.items(), call.site);
  });
}

TiError ti_graph_get_argument_count(TiGraph graph, uint32_t* count) {
  return get(__func__, count, [&](Call& call) -> Result<uint32_t> { return count_of(USE(graph).arguments()); });
}

TiError ti_graph_get_argument(TiGraph graph, uint32_t index, TiParameterInfo* info) {
  return fill_info(__func__, info,
                   [&](Call& call) -> Result<TiParameterInfo> { return argument_at(USE(graph).arguments(), index); });
}

TiError ti_graph_get_native(TiGraph graph, NativeGraphExec* native) { return get_native(__func__, graph, native); }

TiError ti_graph_destroy(TiGraph graph) { return destroy(__func__, graph); }

TiError ti_stream_fill(TiStream stream, TiBuffer buffer, const TiArgument* value) {
  return run(__func__, [&](Call& call) -> Result<void> {
    ArgumentList<Argument> list;
    TILLER_TRY(list.convert(call, std::span(REQUIRE(value), 1)));
    return USE(stream).fill(USE(buffer), list.items()[0], call.site);
  });
}

TiError ti_stream_get_checks(TiStream stream, const char* kernel_name, TiChecks* checks) {
  return get(__func__, checks, [&](Call& call) -> Result<TiChecks> {
    return std::bit_cast<TiChecks>(TILLER_TRY_VALUE(USE(stream).checks(REQUIRE(kernel_name), call.site)));
  });
}
