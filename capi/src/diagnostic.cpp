// tiller/c/diagnostic.h
//
// A TiDiagnostic takes no slot in the handle table, so handlers hear of a failure even when memory has run out. It
// names an entry in its thread's list of the handler calls under way.

#include "call.hpp"
#include "core/vector.hpp"
#include "tiller/runtime.hpp"

using namespace tiller;
using namespace tiller::capi;

namespace {

constexpr uint32_t kMaxNotes = (1U << kIndexBits) - 1;  // What a handle's index can name.

struct Handler {
  TiDiagnosticHandler function;
  void* user_data;
  void (*delete_user_data)(void*);
};

struct HandlerCall {
  const Diagnostic& diagnostic;
  uint32_t generation;
  const HandlerCall* outer;
};

TILLER_THREAD_LOCAL const HandlerCall* innermost = nullptr;
constinit std::atomic<uint64_t> calls_made = 0;

// Part 0 is the diagnostic itself, and its notes follow.
TiDiagnostic handle_of(uint32_t generation, uint32_t part) {
  return reinterpret_cast<TiDiagnostic>(make_handle(Kind::kDiagnostic, part, generation));
}

Result<Diagnostic> find(TiDiagnostic diagnostic) {
  const uint64_t handle = bits_of(diagnostic);
  const uint32_t part = index_of(handle);
  for (const HandlerCall* call = innermost; call != nullptr; call = call->outer) {
    if (diagnostic != handle_of(call->generation, part) || part > call->diagnostic.notes.size()) continue;
    if (part == 0) return call->diagnostic;
    const Note& note = call->diagnostic.notes[part - 1];
    return Diagnostic{.severity = Severity::kNote, .location = note.location, .message = note.message};
  }
  return fail(bad_handle(handle, Kind::kDiagnostic, "diagnostic"));
}

bool call_handler(const Diagnostic& diagnostic, void* closure) {
  const auto& handler = *static_cast<const Handler*>(closure);
  const HandlerCall call{diagnostic, static_cast<uint32_t>(calls_made++ % UINT32_MAX) + 1, innermost};
  const KeptFailures kept;
  innermost = &call;
  const bool handled = handler.function(handle_of(call.generation, 0), handler.user_data) != 0;
  innermost = call.outer;
  return handled;
}

void delete_handler(void* closure) {
  const Handler handler = *static_cast<const Handler*>(closure);
  detail::delete_closure<Handler>(closure);
  const KeptFailures kept;
  if (handler.delete_user_data != nullptr) handler.delete_user_data(handler.user_data);
}

Result<Note> to_cpp(const TiNote& part) {
  return Note{{text_or_empty(part.file), part.line, part.column, text_or_empty(part.source_line)},
              REQUIRE(part.message)};
}

Result<bool> emit(const Runtime& runtime, TiSeverity severity, int32_t number, std::span<const TiNote> parts) {
  TILLER_ENSURE(!parts.empty() && parts.size() - 1 <= kMaxNotes, Code::kArgumentOutOfRange,
                "a diagnostic has one part, and at most {} more for its notes; not {}", kMaxNotes, parts.size());
  TILLER_TRY_ASSIGN(const Note head, to_cpp(parts[0]));
  detail::Vector<Note> notes;
  for (const TiNote& part : parts.subspan(1)) {
    TILLER_TRY_ASSIGN(const Note note, to_cpp(part));
    TILLER_TRY(notes.push(note));
  }
  return runtime.emit({static_cast<Severity>(severity), head.location, head.message, notes, number}, {});
}

}  // namespace

const char* ti_severity_get_name(TiSeverity severity) { return severity_name(static_cast<Severity>(severity)); }

TiError ti_diagnostic_handler_attach(TiRuntime runtime, TiDiagnosticHandler handler, void* user_data,
                                     void (*delete_user_data)(void*), TiHandlerId* id) {
  return get(__func__, id, [&](Call& call) -> Result<TiHandlerId> {
    const Runtime& owner = USE(runtime);
    Handler closure{REQUIRE(handler), user_data, delete_user_data};
    const auto attach = [&](void* held, void (*)(void*)) {
      return owner.attach(call_handler, held, delete_handler, call.site);
    };
    TILLER_TRY_ASSIGN(HandlerGuard guard, detail::hand_over(closure, call.site, attach));
    return static_cast<TiHandlerId>(guard.release());
  });
}

TiError ti_diagnostic_handler_detach(TiRuntime runtime, TiHandlerId id) {
  return run(__func__, [&](Call& call) -> Result<void> { return USE(runtime).detach(HandlerId{id}, call.site); });
}

TiError ti_diagnostic_emit(TiRuntime runtime, TiSeverity severity, const char* file, uint32_t line,
                           const char* message) {
  return run(__func__, [&](Call& call) -> Result<void> {
    const Runtime& owner = USE(runtime);
    const TiNote only = {.message = REQUIRE(message), .file = file, .line = line};
    TILLER_TRY(emit(owner, severity, 0, {&only, 1}));
    return {};
  });
}

TiError ti_diagnostic_emit_with_notes(TiRuntime runtime, TiSeverity severity, int32_t number, const TiNote* parts,
                                      uint32_t part_count, TiBool* handled_or_null) {
  TiBool unwanted = 0;
  return get(__func__, handled_or_null != nullptr ? handled_or_null : &unwanted, [&](Call& call) -> Result<TiBool> {
    return emit(USE(runtime), severity, number, ITEMS(parts, part_count));
  });
}

TiError ti_diagnostic_get_info(TiDiagnostic diagnostic, TiDiagnosticInfo* info) {
  return fill_info(__func__, info, [&](Call&) -> Result<TiDiagnosticInfo> {
    TILLER_TRY_ASSIGN(const Diagnostic found, find(diagnostic));
    return TiDiagnosticInfo{.severity = static_cast<TiSeverity>(found.severity),
                            .line = found.location.line,
                            .column = found.location.column,
                            .number = found.number,
                            .note_count = count_of(found.notes)};
  });
}

TiError ti_diagnostic_get_message(TiDiagnostic diagnostic, uint64_t* size, char* text) {
  return print(__func__, size, text,
               [&](Call&) -> Result<std::string_view> { return TILLER_TRY_VALUE(find(diagnostic)).message; });
}

TiError ti_diagnostic_get_file(TiDiagnostic diagnostic, uint64_t* size, char* text) {
  return print(__func__, size, text,
               [&](Call&) -> Result<std::string_view> { return TILLER_TRY_VALUE(find(diagnostic)).location.file; });
}

TiError ti_diagnostic_get_source_line(TiDiagnostic diagnostic, uint64_t* size, char* text) {
  return print(__func__, size, text, [&](Call&) -> Result<std::string_view> {
    return TILLER_TRY_VALUE(find(diagnostic)).location.source_line;
  });
}

TiError ti_diagnostic_get_note(TiDiagnostic diagnostic, uint32_t index, TiDiagnostic* note) {
  return get(__func__, note, [&](Call&) -> Result<TiDiagnostic> {
    TILLER_TRY_ASSIGN(const Diagnostic found, find(diagnostic));
    TILLER_TRY(item_at(found.notes, index, "note"));
    return handle_of(generation_of(bits_of(diagnostic)), index + 1);
  });
}

TiError ti_diagnostic_get_error(TiDiagnostic diagnostic, TiErrorObject* error) {
  return get(__func__, error, [&](Call&) -> Result<TiErrorObject> {
    TILLER_TRY_ASSIGN(const Diagnostic found, find(diagnostic));
    if (found.error == nullptr) return nullptr;
    TILLER_TRY_ASSIGN(Reservation reservation, Reservation::make());
    return publish<TiErrorObject>(reservation, {*found.error});
  });
}

TiError ti_diagnostic_format(TiDiagnostic diagnostic, uint64_t* size, char* text) {
  return print(__func__, size, text, [&](Call&) { return find(diagnostic); });
}

TiError ti_diagnostic_print(TiDiagnostic diagnostic, void (*write)(const char*, uint64_t, void*), void* user_data) {
  return run(__func__, [&](Call&) -> Result<void> {
    TILLER_TRY_ASSIGN(const Diagnostic found, find(diagnostic));
    REQUIRE(write);
    auto pass_on = [&](std::string_view piece) { write(piece.data(), piece.size(), user_data); };
    found.print([](std::string_view piece, void* sink) { (*static_cast<decltype(pass_on)*>(sink))(piece); }, &pass_on);
    return {};
  });
}

int32_t ti_diagnostic_print_to_stderr(TiDiagnostic diagnostic, void* /*unused*/) {
  const auto print_it = [](const Diagnostic& found) { print_diagnostic(found); };
  return flatten(__func__, find(diagnostic).map(print_it)) == TI_ERROR_SUCCESS;
}
