// Error: what went wrong, where, and what to do.
//
//   error[TI_ERROR_OUT_OF_MEMORY]: CUDA_ERROR_OUT_OF_MEMORY (2): out of memory
//     in cuMemAlloc, at pipeline.cpp:41
//     while loading the weights, at main.cpp:17
//
// The codes and the site are held in four words, and need no allocation. Text lives in shared, immutable blocks, and
// is left out when memory is short. Copying never fails, and copies may be used on different threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tiller/code.hpp"
#include "tiller/detail/format.hpp"
#include "tiller/site.hpp"
#include "tiller/status.hpp"

namespace tiller {

namespace detail {
struct ErrorAccess;
struct ErrorEntry;
enum class EntryKind : uint8_t { kMessage, kOrigin, kContext, kNote, kHint, kLog, kBacktrace };
void retain(const ErrorEntry* entry) noexcept;
void release(const ErrorEntry* entry) noexcept;
}  // namespace detail

class Error {
 public:
  // One step of what the program was doing. The text lives as long as the Error.
  struct Frame {
    std::string_view text;
    Site site;  // Empty for the frames that Tiller adds.
  };

  // The frames, innermost first. Borrows the Error.
  class Frames {
   public:
    struct Iterator {
      Frame operator*() const { return (*frames)[index]; }
      Iterator& operator++() { return ++index, *this; }
      bool operator==(const Iterator& other) const { return index == other.index; }
      bool operator!=(const Iterator& other) const { return index != other.index; }

      const Frames* frames;
      size_t index;
    };

    size_t size() const;
    Frame operator[](size_t index) const;  // Empty past the end.
    Iterator begin() const { return {this, 0}; }
    Iterator end() const { return {this, size()}; }

   private:
    friend class Error;
    explicit Frames(const detail::ErrorEntry* newest) : newest_(newest) {}

    const detail::ErrorEntry* newest_;
  };

  // Copies the message. A code that is not a failure becomes kUnknown.
  explicit Error(Code code, std::string_view message = {}, Site site = Site::here())
      : Error(code, detail::Message{message}, site) {}
  Error(Code code, const detail::Message& message, Site site);

  Error(const Error& other) noexcept : words_(other.words_) {
    if (words_.has_entries) detail::retain(entries());
  }
  Error(Error&& other) noexcept : words_(other.words_) { other.forget_entries(); }
  Error& operator=(Error other) noexcept {
    std::swap(words_, other.words_);
    return *this;
  }
  ~Error() {
    if (words_.has_entries) detail::release(entries());
  }

  Code code() const { return static_cast<Code>(-static_cast<int32_t>(words_.negated_code)); }

  // Whose failure this is: "driver", "runtime", "nvrtc", "errno", a StatusTraits' kDomain, or "tiller".
  std::string_view domain() const { return words_.domain != nullptr ? words_.domain->name : "tiller"; }

  // The status in that domain's own numbers. In the domain "tiller" it is the code's value.
  int32_t native() const { return words_.native; }

  // The native status's name, description and hint.
  StatusInfo status() const;

  bool is(Code wanted) const { return code() == wanted; }

  // Whether this came from that very status: is(cudaErrorMemoryAllocation) is false for the driver's code 2.
  template <class Status>
  bool is(Status wanted) const {
    return native() == static_cast<int32_t>(wanted) && domain() == StatusTraits<Status>::kDomain;
  }

  Site site() const { return {words_.file, words_.line}; }

  // The views below end in a NUL, are empty where there is nothing to say, and live as long as the Error.
  std::string_view message() const;  // What happened, in one sentence.
  std::string_view call() const;     // The native function that failed.
  std::string_view hint() const;     // What to do.
  std::string_view log() const;      // The compiler's or the JIT's whole log. format() leaves it out.

  Frames frames() const { return Frames(words_.has_entries ? entries() : nullptr); }

  // This Error with a context(), note() or hint() added.
  template <class Annotation>
  [[nodiscard]] Error with(const Annotation& annotation) const {
    return annotation(*this);
  }

  // Writes the whole report, with no final newline. Behaves as snprintf does, and allocates nothing.
  size_t format(char* buffer, size_t capacity) const;

 private:
  friend struct detail::ErrorAccess;

  struct Words {
    int32_t native;
    uint32_t negated_code : 11;
    uint32_t has_entries : 1;
    uint32_t line : 20;
    const char* file;
    const detail::Domain* domain;  // Null for Tiller's own errors.
    // The newest ErrorEntry; or, with none, static text: the native call's name, or else the message.
    const void* rest;
  };

  explicit Error(const Words& words) : words_(words) {}

  const detail::ErrorEntry* entries() const { return static_cast<const detail::ErrorEntry*>(words_.rest); }
  void forget_entries() {
    words_.has_entries = 0;
    words_.rest = nullptr;
  }

  Words words_;
};

// Writes the report and a newline to stderr.
void print(const Error& error);

namespace detail {

// `call` is static text, or null.
Error native_error(const Domain& domain, int32_t native, Code code, const char* call, Site site);

// Leaves the Error as it is when memory is short.
void annotate(Error& error, EntryKind kind, const Message& message, Site site = {});

// A format string, and where it was written.
struct Format {
  template <class Text, class = std::enable_if_t<std::is_convertible_v<const Text&, std::string_view>>>
  Format(const Text& format, Site where = Site::here()) : site(where) {
    const FormatArg checked = FormatArg::of(format);  // Survives a null pointer.
    text = {static_cast<const char*>(checked.data), static_cast<size_t>(checked.integer)};
  }

  std::string_view text;
  Site site;
};

template <size_t N>
struct Annotation {
  Error operator()(Error error) const {
    annotate(error, kind, text, site);
    return error;
  }

  EntryKind kind;
  StoredMessage<N> text;
  Site site;
};

}  // namespace detail

// An Error whose message has each "{}" replaced by the next value. Text given as a value is never interpreted.
template <class... Args>
[[nodiscard]] Error make_error(Code code, detail::Format format, const Args&... args) {
  return Error(code, detail::message(format.text, args...), format.site);
}

// For map_error: adds "while TEXT, at FILE:LINE". Nothing is formatted or allocated unless there is a failure. The
// three functions below borrow text, so use what they return within the same expression.
//
//   load(path).map_error(tiller::context("loading {}", path))
template <class... Args>
[[nodiscard]] detail::Annotation<sizeof...(Args)> context(detail::Format format, const Args&... args) {
  return {detail::EntryKind::kContext, detail::message(format.text, args...), format.site};
}

// Adds "note: TEXT": a further fact.
template <class... Args>
[[nodiscard]] detail::Annotation<sizeof...(Args)> note(std::string_view format, const Args&... args) {
  return {detail::EntryKind::kNote, detail::message(format, args...), {}};
}

// Sets "help: TEXT": what to do. It replaces the hint that the Error had.
template <class... Args>
[[nodiscard]] detail::Annotation<sizeof...(Args)> hint(std::string_view format, const Args&... args) {
  return {detail::EntryKind::kHint, detail::message(format, args...), {}};
}

// A context whose text is costly to make: `describe()` runs only on failure, and returns anything that "{}" takes.
template <class Describe, class = std::enable_if_t<std::is_invocable_v<const Describe&>>>
[[nodiscard]] auto context(Describe describe, Site site = Site::here()) {
  return [describe = std::move(describe), site](Error error) {
    detail::annotate(error, detail::EntryKind::kContext, detail::message("{}", describe()), site);
    return error;
  };
}

}  // namespace tiller
