// Reads the small part of the Itanium C++ ABI's mangling that names kernels and variables. The C++ library's demangler
// allocates behind our allocator's back, and would bring that library into the C one.
#include "core/writer.hpp"
#include "module/image/image.hpp"
#include "module/lexing.hpp"

namespace tiller::detail {
namespace {

constexpr std::string_view builtin_type(char letter) {
  switch (letter) {
    case 'a': return "signed char";
    case 'b': return "bool";
    case 'c': return "char";
    case 'd': return "double";
    case 'f': return "float";
    case 'h': return "unsigned char";
    case 'i': return "int";
    case 'j': return "unsigned int";
    case 'l': return "long";
    case 'm': return "unsigned long";
    case 's': return "short";
    case 't': return "unsigned short";
    case 'v': return "void";
    case 'x': return "long long";
    case 'y': return "unsigned long long";
    default: return {};
  }
}

// "5scale". Empty if that is not what comes next.
std::string_view take_identifier(std::string_view& rest) {
  size_t length = 0;
  if (!take_number(rest, length) || length > rest.size()) return {};
  const std::string_view identifier = slice(rest, 0, length);
  rest.remove_prefix(length);
  return identifier;
}

std::string_view take_builtin(std::string_view& rest) {
  const std::string_view type = rest.empty() ? "" : builtin_type(rest.front());
  if (!type.empty()) rest.remove_prefix(1);
  return type;
}

// "f", "6__half" or "Li4E".
bool write_argument(std::string_view& rest, Writer& out) {
  if (!take(rest, "L")) {
    std::string_view type = take_builtin(rest);
    if (type.empty()) type = take_identifier(rest);
    out.write(type);
    return !type.empty();
  }
  const std::string_view type = take_builtin(rest);
  const bool negative = take(rest, "n");
  const std::string_view value = take_until(rest, 'E');
  out.print("{}{}", negative ? "-" : "", type != "bool" ? value : value == "0" ? "false" : "true");
  return !type.empty() && type != "float" && type != "double";
}

bool write_arguments(std::string_view& rest, Writer& out) {
  const char* separator = "<";
  for (; !take(rest, "E"); separator = ", ") {
    out.write(separator);
    if (!write_argument(rest, out)) return false;
  }
  out.write(">");
  return *separator == ',';
}

}  // namespace

Result<String> demangled_name(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return String::from(symbol);
  std::string_view rest = slice(symbol, 2);
  const bool nested = take(rest, "N");
  String name;
  do {
    take(rest, "L");  // Internal linkage.
    const std::string_view identifier = take_identifier(rest);
    if (identifier.empty()) return String::from(symbol);
    // nvcc invents these namespaces for anonymous ones, and for what is static.
    if (identifier.starts_with("_GLOBAL__N") || identifier.starts_with("_INTERNAL_")) continue;
    TILLER_TRY(name.append("{}{}", name.empty() ? "" : "::", identifier));
    if (!take(rest, "I")) continue;
    ShortText<512> arguments;
    if (!write_arguments(rest, arguments) || arguments.truncated()) break;
    TILLER_TRY(name.append(arguments));
  } while (nested && !take(rest, "E"));
  if (name.empty()) return String::from(symbol);
  return name;
}

}  // namespace tiller::detail
