#include "tiller/signature.hpp"

#include "core/writer.hpp"

namespace tiller {

using detail::Count;
using detail::format_to;

size_t ElementType::format(char* buffer, size_t capacity) const {
  if (code == TypeCode::kOpaque) {
    if (lanes == 0) return format_to(buffer, capacity, "void");
    return format_to(buffer, capacity, "struct of {}", Count{size(), "byte"});
  }
  detail::Writer out(buffer, capacity);
  constexpr const char* kFloat8s[] = {"e3m4",     "e4m3ieee", "e4m3b11fnuz", "e4m3",
                                      "e4m3fnuz", "e5m2",     "e5m2fnuz",    "e8m0"};
  switch (code) {
    case TypeCode::kInt: out.print("i{}", bits); break;
    case TypeCode::kUInt: out.print("u{}", bits); break;
    case TypeCode::kFloat: out.print("f{}", bits); break;
    case TypeCode::kBfloat: out.print("bf{}", bits); break;
    case TypeCode::kComplex: out.print("c{}", bits); break;
    case TypeCode::kBool: bits == 8 ? out.write("bool") : out.print("bool{}", bits); break;
    default:
      if (detail::is_float8(code) && bits == 8) {
        out.print("f8{}", kFloat8s[static_cast<int>(code) - 7]);
      } else {
        out.print("type {} of {} bits", code, bits);
      }
  }
  if (lanes != 1) out.print("x{}", lanes);
  return out.length();
}

size_t Parameter::format(char* buffer, size_t capacity) const {
  const char* qualifier = writable ? "" : "const ";
  switch (kind) {
    case ParameterKind::kScalar: return element.format(buffer, capacity);
    case ParameterKind::kStruct: return format_to(buffer, capacity, "struct of {}", Count{size, "byte"});
    case ParameterKind::kPointer: return format_to(buffer, capacity, "{}{}*", qualifier, element);
    case ParameterKind::kArray: return format_to(buffer, capacity, "Array<{}{}, {}>", qualifier, element, rank);
    case ParameterKind::kChecks: return format_to(buffer, capacity, "Checks");
    case ParameterKind::kUnknown: break;
  }
  return Count{size, "byte"}.format(buffer, capacity);
}

size_t Signature::format(char* buffer, size_t capacity) const {
  detail::Writer out(buffer, capacity);
  out.print("{}(", name);
  for (size_t i = 0; i < parameters.size(); ++i) out.print("{}{}", i > 0 ? ", " : "", parameters[i]);
  out.write(")");
  return out.length();
}

}  // namespace tiller
