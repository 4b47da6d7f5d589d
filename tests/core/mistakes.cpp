// Wrong arguments to templates, one for each WRONG_ macro.

#include <list>
#include <vector>

#include "tiller/tiller.hpp"

tiller::Result<void> go_wrong([[maybe_unused]] const tiller::Stream& stream,
                              [[maybe_unused]] const tiller::Kernel& kernel,
                              [[maybe_unused]] const tiller::Result<tiller::Buffer<float>>& buffer) {
  const std::vector<float> values(4);
#if defined(WRONG_POINTER)
  return stream.launch(kernel, {}, values.data());
#elif defined(WRONG_VECTOR)
  return stream.launch(kernel, {}, values);
#elif defined(WRONG_RESULT)
  return stream.launch(kernel, {}, buffer);
#elif defined(WRONG_LIST)
  return stream.upload(std::list<float>(), *buffer);
#elif defined(WRONG_CONSTANT)
  return stream.download(*buffer, values);
#else
  return TILLER_CALL(values.size());
#endif
}
