// What the driver's tests share: a few kernels, owners of handles, and a way to hold a stream's work pending.
#pragma once

#include <atomic>

#include "emulator/support/testing.hpp"

#define EXPECT_OK(call) EXPECT_EQ(call, CUDA_SUCCESS) << ::tiller::test::driver_log()
#define SKIP_ON_EMULATOR(reason) \
  if (::tiller::test::on_emulator()) GTEST_SKIP() << "only on a GPU: " << (reason)

namespace tiller::test {

using testing::ElementsAre;
using testing::HasSubstr;

// The source is in fixtures.cpp. kernel() loads it once, into device 0's primary context.
extern const char* const kKernelSource;
const std::string& kernels_ptx();
CUfunction kernel(const std::string& name);

// Makes device 0's primary context current, with the kernels loaded.
class OnDevice : public testing::Test {
 protected:
  void SetUp() override;
};

// Whether the driver is at least that new: 12040 for 12.4.
bool driver_has(int version);

CUcontext create_context(int ordinal = 0);
CUcontext current_context();

// Both convert to their handles.
class Stream {
 public:
  explicit Stream(unsigned flags = CU_STREAM_NON_BLOCKING) { must(CU(cuStreamCreate)(&handle_, flags)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { CU(cuStreamDestroy)(handle_); }

  operator CUstream() const { return handle_; }

 private:
  CUstream handle_ = nullptr;
};

class Event {
 public:
  explicit Event(unsigned flags = 0) { must(CU(cuEventCreate)(&handle_, flags)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { CU(cuEventDestroy)(handle_); }

  operator CUevent() const { return handle_; }

 private:
  CUevent handle_ = nullptr;
};

// An int in mapped memory, at first 0. It is never freed, since freeing waits for kernels.
std::atomic<int>* mapped_int();

// Holds a stream, with a kernel that spins on mapped memory, until it is opened or destroyed.
class Gate {
 public:
  explicit Gate(CUstream stream);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void open() { *flag_ = 1; }

  // Makes the call while another thread opens the gate a little later. True if it was open when the call returned,
  // which is certain if the call waits. To show that one does not, make it with the gate shut.
  bool holds_up(const std::function<CUresult()>& call);

 private:
  std::atomic<int>* flag_ = mapped_int();
};

inline CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

// A host function that adds 1 to a std::atomic<int>.
inline void count_call(void* counter) { ++*static_cast<std::atomic<int>*>(counter); }

// Notes what happened where any outcome is allowed. A bundle's report quotes it.
inline void seen(const std::string& what) { std::printf("seen: %s\n", what.c_str()); }

// The exit status of a forked child that runs the body and exits with its result.
int in_forked_child(const std::function<int()>& body);

}  // namespace tiller::test
