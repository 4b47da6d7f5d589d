#include "harness.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/caps.h"

enum { kPassed = 0, kFailed = 1, kSkipped = 77 };

static Case* first_case;
static Case** last_link = &first_case;
static int failures;
static int skipped;

void add_case(Case* added) {
  *last_link = added;
  last_link = &added->next;
}

/* Whether to print it: a failure in a loop would bury the others. */
static int count_failure(void) { return __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED) <= 20; }

int case_has_failed(void) { return __atomic_load_n(&failures, __ATOMIC_RELAXED) != 0; }

void check_that(int holds, const char* what, const char* file, int line) {
  if (!holds && count_failure()) printf("%s:%d: failed: %s\n", file, line, what);
}

void check_equal(int64_t actual, int64_t expected, const char* what, const char* file, int line) {
  if (actual == expected || !count_failure()) return;
  printf("%s:%d: %s is %" PRId64 ", not %" PRId64 "\n", file, line, what, actual, expected);
}

void check_text(const char* actual, const char* expected, int whole, const char* what, const char* file, int line) {
  if (actual != NULL && (whole ? strcmp(actual, expected) == 0 : strstr(actual, expected) != NULL)) return;
  if (!count_failure()) return;
  printf("%s:%d: %s should %s \"%s\", but is:\n%s\n", file, line, what, whole ? "be" : "hold", expected,
         actual != NULL ? actual : "(null)");
}

void note_skip(const char* reason) {
  printf("skipped: %s\n", reason);
  skipped = 1;
}

const char* path_in_root(const char* name) {
  static char path[2 * PATH_MAX];
  char program[PATH_MAX];
  if (realpath("/proc/self/exe", program) == NULL) abort();
  for (int level = 0; level < 2; ++level) *strrchr(program, '/') = '\0';
  snprintf(path, sizeof path, "%s/%s", program, name);
  return path;
}

static int run_here(const Case* chosen) {
  failures = 0;
  skipped = 0;
  if (strncmp(chosen->name, "Limits.", 7) == 0) {
    const Caps before = set_caps();
    chosen->body();
    lift_caps(&before);
  } else {
    chosen->body();
  }
  return case_has_failed() ? kFailed : skipped ? kSkipped : kPassed;
}

static int run_in_fresh_process(const Case* chosen) {
  int status = 0;
  const pid_t child = fork();
  if (child == 0) {
    execl("/proc/self/exe", "test", chosen->name, (char*)NULL);
    _exit(kFailed);
  }
  return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : kFailed;
}

/* Prints what GoogleTest would, so that one script can read both. */
static int run_all(const char* prefix) {
  int passed = 0;
  int failed = 0;
  int left_out = 0;
  for (const Case* each = first_case; each != NULL; each = each->next) {
    if (strncmp(each->name, prefix, strlen(prefix)) != 0) continue;
    printf("[ RUN      ] %s\n", each->name);
    const int outcome = each->alone ? run_in_fresh_process(each) : run_here(each);
    printf("[%s] %s\n",
           outcome == kPassed    ? "       OK "
           : outcome == kSkipped ? "  SKIPPED "
                                 : "  FAILED  ",
           each->name);
    ++*(outcome == kPassed ? &passed : outcome == kSkipped ? &left_out : &failed);
  }
  printf("[  PASSED  ] %d tests.\n", passed);
  if (left_out != 0) printf("[  SKIPPED ] %d tests.\n", left_out);
  if (failed != 0) printf("[  FAILED  ] %d tests.\n", failed);
  return failed != 0 || passed + left_out == 0 ? kFailed : kPassed;
}

int main(int argc, char** argv) {
  const char* wanted = argc > 1 ? argv[1] : "";
  setvbuf(stdout, NULL, _IOLBF, 0);
  const char* driver = getenv("TILLER_DRIVER");
  if (driver == NULL || *driver == '\0') setenv("TILLER_DRIVER", "emulator", 1);
  setenv("TILLER_CACHE_DIR", path_in_root("cache"), 0);

  const int lists = strcmp(wanted, "--list") == 0;
  for (const Case* each = first_case; each != NULL; each = each->next) {
    if (lists) puts(each->name);
    if (strcmp(each->name, wanted) == 0) return run_here(each);
  }
  return lists ? 0 : run_all(wanted);
}
