#include <sys/wait.h>

#include <atomic>
#include <future>
#include <thread>

#include "support/caps.h"
#include "support/testing.hpp"

namespace tiller::test {
namespace {

class Handlers : public ::testing::Test {
 protected:
  // Notes its letter, and says whether it handled the diagnostic.
  HandlerGuard attach(char letter, bool handles = false) {
    return must(runtime_.attach([this, letter, handles](const Diagnostic&) { return calls_ += letter, handles; }));
  }

  HandlerId attach_counting(bool (*handler)(const Diagnostic&, void*)) {
    return must(runtime_.attach(handler, this, [](void* self) { ++static_cast<Handlers*>(self)->deletions_; }))
        .release();
  }

  bool emit() { return must(runtime_.emit({.message = "hello"})); }

  Runtime runtime_ = make_runtime();
  std::string calls_;
  std::atomic<int> deletions_ = 0;
};

bool pass_on(const Diagnostic& /*diagnostic*/, void* /*user_data*/) { return false; }

TEST_F(Handlers, RunNewestFirstUntilOneHandlesIt) {
  const auto a = attach('a');
  auto b = attach('b', true);
  const auto c = attach('c');
  EXPECT_TRUE(emit());
  b.detach();
  EXPECT_FALSE(emit());
  EXPECT_EQ(calls_, "cbca");
}

TEST_F(Handlers, PrintNothingUnlessAsked) {
  ::testing::internal::CaptureStderr();
  emit();
  const auto guard = must(runtime_.attach(print_diagnostic));
  const Note notes[] = {{{"b.h", 2}, "included here"}};
  EXPECT_THAT(runtime_.emit({Severity::kWarning, {"a.cu", 3, 9}, "100%s {} unused", notes, 177}), IsOkAndHolds(true));
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "a.cu:3:9: warning: 100%s {} unused [#177]\nb.h:2: note: included here\n");
}

TEST_F(Handlers, HaveTheirDataDeletedOnceAtDetachOrAtTheRuntimesEnd) {
  const HandlerId first = attach_counting(pass_on);
  attach_counting(pass_on);
  EXPECT_OK(runtime_.detach(first));
  EXPECT_EQ(deletions_, 1);
  EXPECT_THAT(runtime_.detach(first), FailsWith(Code::kInvalidArgument));
  runtime_ = {};
  EXPECT_EQ(deletions_, 2);
}

TEST_F(Handlers, KeepTheirDataWhenAttachingFails) {
  ASSIGN(const auto injection, testing::inject({.point = FaultPoint::kAllocation, .persistent = true}));
  EXPECT_THAT(runtime_.attach(pass_on, nullptr, [](void*) { ADD_FAILURE(); }), FailsWith(Code::kOutOfMemory));
  EXPECT_THAT(runtime_.attach(nullptr, nullptr, [](void*) { ADD_FAILURE(); }), FailsWith(Code::kArgumentNull));
}

TEST_F(Handlers, MayOutliveTheirRuntime) {
  const auto token = std::make_shared<int>();
  const auto guard = must(runtime_.attach([token](const Diagnostic&) { return true; }));
  runtime_ = {};
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_THAT(runtime_.emit({}), FailsWith(Code::kArgumentNull, HasSubstr("this Runtime is empty")));
}

TEST_F(Handlers, MayAttachDetachAndEmitFromInside) {
  const auto a = attach('a');
  auto b = attach('b');
  HandlerGuard added;
  HandlerGuard self;
  self = must(runtime_.attach([&, alive = std::make_shared<char>('s')](const Diagnostic&) {
    self.detach();
    b.detach();
    added = attach('n');
    emit();
    calls_ += *alive;  // The closure lasts until its call returns.
    return false;
  }));
  emit();
  EXPECT_EQ(calls_, "nasa");
}

using HandlerLimits = Capped<Handlers>;

TEST_F(HandlerLimits, StopARecursionAt16Deep) {
  int depth = 0;
  Result<bool> deepest = true;
  const auto guard = must(runtime_.attach([&](const Diagnostic& diagnostic) {
    ++depth;
    if (auto again = runtime_.emit(diagnostic); !again) deepest = again;
    return true;
  }));
  emit();
  EXPECT_EQ(depth, 16);
  EXPECT_THAT(deepest, FailsWith(Code::kInvalidState));
}

TEST_F(Handlers, AreDeletedOnlyAfterACallOnAnotherThreadReturns) {
  std::promise<void> entered;
  std::promise<void> resume;
  const auto token = std::make_shared<int>();
  const HandlerId id = must(runtime_.attach([&, token](const Diagnostic&) {
                         entered.set_value();
                         resume.get_future().wait();
                         return true;
                       })).release();
  std::jthread emitter([&] { emit(); });
  entered.get_future().wait();
  EXPECT_OK(runtime_.detach(id));
  EXPECT_FALSE(emit());
  EXPECT_EQ(token.use_count(), 2);
  resume.set_value();
  emitter.join();
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Handlers, AreNotRunningOnceTheirGuardHasGone) {
  std::jthread emitter([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) emit();
  });
  for (int i = 0; i < 2000; ++i) {
    std::atomic<int> inside = 0;
    must(runtime_.attach([&](const Diagnostic&) {
      ++inside;
      std::this_thread::yield();
      return --inside == 0;
    }));
    ASSERT_EQ(inside, 0);
  }
}

TEST_F(Handlers, RefuseAnUnknownSeverity) {
  EXPECT_THAT(runtime_.emit({.severity = static_cast<Severity>(4)}), FailsWith(Code::kArgumentOutOfRange));
}

TEST_F(Handlers, CanBeDroppedInAChildThatWasForkedWhileOtherThreadsRanThem) {
  std::atomic<bool> stop = false;
  std::atomic<bool> inside = false;
  HandlerGuard busy = must(runtime_.attach([&](const Diagnostic& diagnostic) {
    while (diagnostic.number == 1 && !stop) inside = true, std::this_thread::yield();
    return true;
  }));
  std::thread stays_inside([&] { ignore(runtime_.emit({.message = "", .number = 1})); });
  std::thread keeps_locking([&] {
    while (!stop) ignore(runtime_.emit({}));
  });
  while (!inside) std::this_thread::yield();
  int hung = 0;
  for (int i = 0; i < 50; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(10);
      busy.detach();
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    hung += status != 0 ? 1 : 0;
  }
  stop = true;
  stays_inside.join();
  keeps_locking.join();
  EXPECT_EQ(hung, 0);
}

TEST_F(Handlers, KeepTheirOrderWhenMostAreDetachedOldestFirst) {
  std::vector<HandlerGuard> guards;
  for (char letter = 'a'; letter <= 'z'; ++letter) guards.push_back(attach(letter));
  for (size_t i = 0; i < guards.size(); ++i) {
    if (i % 5 != 0) guards[i].detach();
  }
  emit();
  EXPECT_EQ(calls_, "zupkfa");
}

}  // namespace
}  // namespace tiller::test
