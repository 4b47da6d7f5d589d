// Errors whose site and status are not static, because they came from another process or from C.
//
// Their text is in entries of the kind kSaved. The oldest six are those of SavedText, and each frame's file has
// another. The Error's own words hold only markers, so that one which has been moved from points at nothing that is
// freed.

#include "core/errors.hpp"
#include "tiller/detail/library_status.hpp"

namespace tiller::detail {
namespace {

StatusInfo describe_saved(int32_t native) { return {"unknown", native}; }

// Gives the copy. The entry's line says whether there is any text, as opposed to an empty one.
Result<const char*> add_saved_text(Error& error, std::string_view text) {
  const bool given = text.data() != nullptr;
  if (!add_entry(error, EntryKind::kSaved, message(text), {nullptr, given})) return fail(out_of_host_memory());
  return given ? ErrorAccess::newest(error)->text().data() : nullptr;
}

}  // namespace

const char kSavedFile[] = "";
const Domain kSavedDomain = {"unknown", describe_saved};

const char* saved_text(const ErrorEntry* newest, SavedText which) {
  const ErrorEntry* oldest[static_cast<size_t>(SavedText::kCount)] = {};
  for (const ErrorEntry* entry = newest; entry != nullptr; entry = entry->older) {
    for (size_t i = std::size(oldest) - 1; i > 0; --i) oldest[i] = oldest[i - 1];
    oldest[0] = entry;
  }
  const ErrorEntry* found = oldest[static_cast<size_t>(which)];
  if (found == nullptr) return which == SavedText::kDomain ? kSavedDomain.name : nullptr;
  return found->site.line != 0 ? found->text().data() : nullptr;
}

Result<Error> saved_error(Code code, int32_t native, uint32_t line, const SavedTexts& texts) {
  const bool is_native = texts[static_cast<size_t>(SavedText::kDomain)].data() != nullptr;
  Error error =
      ErrorAccess::make_untraced(is_native ? &kSavedDomain : nullptr, native, code, nullptr, {kSavedFile, line});
  for (const std::string_view text : texts) TILLER_TRY(add_saved_text(error, text));
  // Nothing shares the entry yet, and later ones inherit this.
  const ErrorEntry* newest = ErrorAccess::newest(error);
  const_cast<ErrorEntry*>(newest)->static_text = saved_text(newest, SavedText::kStaticText);
  return error;
}

Result<void> add_saved_entry(Error& error, EntryKind kind, std::string_view text, std::string_view file,
                             uint32_t line) {
  Site site = {nullptr, line};
  if (file.data() != nullptr) {
    TILLER_TRY_ASSIGN(site.file, add_saved_text(error, file));
  }
  return add_entry(error, kind, message(text), site) ? Result<void>() : fail(out_of_host_memory());
}

Error named_status_error(const char* domain, int32_t native, const char* name) {
  const Code code = code_from_name(name);
  const SavedTexts texts = {{{}, {}, domain, text_or_none(name), {}, text_or_none(hint_from_name(name))}};
  Result<Error> saved = saved_error(code, native, 0, texts);
  if (!saved) return native_error(kSavedDomain, native, code, nullptr, {});
  add_backtrace(*saved);
  return *saved;
}

}  // namespace tiller::detail
