#include <cstdlib>

#include "runtime/runtime_state.hpp"

namespace tiller {
namespace detail {
namespace {

Result<String> option_or_environment(std::string_view option, const char* variable) {
  const char* value = std::getenv(variable);
  return c_path(option.empty() && value != nullptr ? value : option);
}

bool sync_is_set() {
  const char* value = std::getenv("TILLER_SYNC");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace

Result<void> RuntimeState::open_driver() {
  Result<void> wanted;
  {
    const Lock lock(driver_mutex_);
    if (driver_open_) return {};
    TILLER_TRY_ASSIGN(driver_, make<Driver>());
    wanted = driver_->open(driver_choice_);
    if (!wanted) {
      if (!allow_emulator_ || !driver_choice_.empty() || !wanted.error().is(Code::kUnavailable)) return wanted;
      TILLER_TRY_ASSIGN(const String emulator, String::from("emulator"));
      if (Result<void> second = driver_->open(emulator); !second) {
        if (!second.error().is(Code::kUnavailable)) return second;
        return fail(wanted.error().with(note("the emulator cannot stand in: {}", second.error().message())));
      }
    }
    driver_open_ = true;
  }
  if (!wanted) {
    ShortText<512> text;
    text.print("using the emulator, because {}", wanted.error().message());
    ignore(handlers_->emit({.severity = Severity::kNote, .message = text, .error = &wanted.error()}));
  }
  return {};
}

Result<Driver*> RuntimeState::driver() {
  TILLER_TRY(driver_allowed());
  if (!driver_open_) TILLER_TRY(open_driver());
  return driver_.get();
}

Result<const Nvrtc*> RuntimeState::nvrtc() {
  if (nvrtc_open_) return &nvrtc_;
  const Lock lock(nvrtc_mutex_);
  if (!nvrtc_open_) TILLER_TRY(nvrtc_.open(nvrtc_choice_));
  nvrtc_open_ = true;
  return &nvrtc_;
}

}  // namespace detail

using namespace detail;

Result<Runtime> Runtime::create(const RuntimeOptions& options, Site site) {
  return at(site, [&]() -> Result<Runtime> {
    TILLER_TRY_ASSIGN(String driver, option_or_environment(options.driver, "TILLER_DRIVER"));
    TILLER_TRY_ASSIGN(String nvrtc, option_or_environment(options.nvrtc, "TILLER_NVRTC"));
    TILLER_TRY_ASSIGN(auto handlers, make<Handlers>());
    TILLER_TRY_ASSIGN(
        auto state, make<RuntimeState>(std::move(handlers), std::move(driver), std::move(nvrtc), options.allow_emulator,
                                       options.wait_after_launch || sync_is_set()));
    return Access::wrap<Runtime>(std::move(state));
  });
}

Result<LibraryInfo> Runtime::driver(Site site) const {
  return with_state<RuntimeState>(*this, site, [](RuntimeState& self) -> Result<LibraryInfo> {
    TILLER_TRY_ASSIGN(const Driver* driver, self.driver());
    return LibraryInfo{driver->library.path(), driver->version};
  });
}

Result<LibraryInfo> Runtime::nvrtc(Site site) const {
  return with_state<RuntimeState>(*this, site, [](RuntimeState& self) -> Result<LibraryInfo> {
    TILLER_TRY_ASSIGN(const Nvrtc* nvrtc, self.nvrtc());
    return LibraryInfo{nvrtc->library.path(), nvrtc->version};
  });
}

Result<int> Runtime::device_count(Site site) const {
  return with_state<RuntimeState>(*this, site, [](RuntimeState& self) -> Result<int> {
    Result<Driver*> driver = self.driver();
    if (!driver && is_driver_status(driver.error(), CUDA_ERROR_NO_DEVICE)) return 0;
    TILLER_TRY(driver);
    int count = 0;
    TILLER_TRY((*driver)->cuDeviceGetCount(&count));
    return count;
  });
}

Result<HandlerGuard> Runtime::attach(bool (*handler)(const Diagnostic&, void*), void* user_data,
                                     void (*delete_user_data)(void*), Site site) const {
  return with_state<RuntimeState>(
      *this, site, [&](RuntimeState& self) { return self.handlers().attach(handler, user_data, delete_user_data); });
}

Result<void> Runtime::detach(HandlerId id, Site site) const {
  return with_state<RuntimeState>(*this, site, [&](RuntimeState& self) -> Result<void> {
    TILLER_ENSURE(self.handlers().detach(id, Handlers::Wait::kNo), Code::kInvalidArgument,
                  "handler {} is not attached to this runtime", id);
    return {};
  });
}

Result<bool> Runtime::emit(const Diagnostic& diagnostic, Site site) const {
  return with_state<RuntimeState>(*this, site, [&](RuntimeState& self) { return self.handlers().emit(diagnostic); });
}

}  // namespace tiller
