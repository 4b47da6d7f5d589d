// The encoding check, the include scanner and the rewriting of includes. Form feeds part a source from its headers.
#include <cerrno>

#include "compiler/source/sources.hpp"
#include "core/text.hpp"
#include "fuzz/fuzz.hpp"
#include "tiller/testing.hpp"

namespace tiller::fuzz {
namespace {

void check_scan(std::string_view text) {
  if (const auto misreading = detail::find_misreading(text)) REQUIRE(misreading->offset < text.size());

  const detail::Scan scan = must(detail::scan(text));
  REQUIRE(scan.too_deep_at.value_or(0) <= text.size());
  size_t previous = 0;
  for (const detail::Inclusion& inclusion : scan.inclusions) {
    REQUIRE(previous <= inclusion.begin && inclusion.begin < inclusion.end && inclusion.end <= text.size());
    previous = inclusion.end;
    touch(inclusion.name);
  }
}

}  // namespace

void fuzz_source(std::string_view input) {
  check_scan(input);

  // An input can name any file, so it is shown an empty disk.
  const testing::Injection no_files =
      must(testing::inject({.point = testing::FaultPoint::kFile, .status = ENOENT, .persistent = true}));
  const std::string_view source = detail::take_until(input, '\f');
  const Header headers[] = {{"a.h", detail::take_until(input, '\f')}, {"sub/b.h", input}};
  detail::Handlers handlers;
  detail::Toolkit toolkit;
  Result<detail::Sources> sources =
      detail::Sources::gather({.source = source, .headers = headers}, toolkit, false, handlers);
  if (refused(sources, Code::kCompilationFailed, Code::kArgumentOutOfRange)) return;

  for (const char* text : sources->header_texts) touch(text);
  for (detail::SourceFile& file : sources->files) {
    for (uint32_t line = 0; line < 4; ++line) touch(file.line(line));
  }
}

}  // namespace tiller::fuzz
