#include "support.h"

#include <ftw.h>
#include <limits.h>

static __thread char report[8192];
static int64_t live;
static int64_t total;
static char scratch[PATH_MAX];

const char* last_report(void) {
  uint64_t size = sizeof report;
  ti_get_last_error(&size, report);
  return report;
}

const char* first_report(void) {
  uint64_t size = sizeof report;
  ti_get_first_error(&size, report);
  return report;
}

void check_code(TiError actual, TiError expected, const char* part, const char* what, const char* file, int line) {
  check_equal(actual, expected, what, file, line);
  if (actual != expected && actual < 0) printf("%s\n", last_report());
  if (actual != expected || actual >= 0) return;
  check_equal(ti_get_last_error(NULL, NULL), expected, "the last error", file, line);
  check_text(last_report(), part, 0, "the report", file, line);
}

void check_buffer_rule(TiError (*fill)(void*, uint64_t*, char*), void* subject, TiError when_it_fits,
                       const char* expected) {
  const TiError stored = ti_get_last_error(NULL, NULL);
  const uint64_t needed = strlen(expected) + 1;
  char* text = malloc(needed + 8);
  uint64_t size = 12345;

  CHECK_EQ(fill(subject, NULL, NULL), when_it_fits);
  CHECK_EQ(fill(subject, &size, NULL), when_it_fits);
  CHECK_EQ(size, needed);
  text[0] = '#';
  CHECK_EQ(fill(subject, NULL, text), TI_ERROR_ARGUMENT_NULL);
  CHECK_EQ(text[0], '#');

  for (uint64_t capacity = 0; capacity <= needed + 1; ++capacity) {
    memset(text, '#', needed + 8);
    size = capacity;
    CHECK_EQ(fill(subject, &size, text), capacity < needed ? TI_ERROR_INCOMPLETE : when_it_fits);
    CHECK_EQ(size, needed);
    for (uint64_t i = capacity; i < needed + 8; ++i) CHECK_EQ(text[i], '#');
    if (capacity == 0) continue;
    uint64_t kept = (capacity < needed ? capacity : needed) - 1;
    while ((expected[kept] & 0xC0) == 0x80) --kept;
    CHECK_EQ(strnlen(text, capacity), kept);
    CHECK(memcmp(text, expected, kept) == 0);
  }
  CHECK_EQ(ti_get_last_error(NULL, NULL), stored);
  free(text);
}

static void* counting_allocate(size_t size, void* unused) {
  (void)unused;
  __atomic_add_fetch(&live, 1, __ATOMIC_RELAXED);
  __atomic_add_fetch(&total, 1, __ATOMIC_RELAXED);
  return malloc(size);
}

static void counting_deallocate(void* block, size_t size, void* unused) {
  (void)size;
  (void)unused;
  __atomic_sub_fetch(&live, 1, __ATOMIC_RELAXED);
  free(block);
}

__attribute__((constructor)) static void count_allocations(void) {
  if (ti_library_set_allocator(&(TiAllocator){.allocate = counting_allocate, .deallocate = counting_deallocate}) != 0) {
    abort();
  }
}

int64_t live_allocations(void) { return __atomic_load_n(&live, __ATOMIC_RELAXED); }
int64_t total_allocations(void) { return __atomic_load_n(&total, __ATOMIC_RELAXED); }

TiFault inject(TiFaultPoint point, const char* function, int32_t status) {
  TiFault fault;
  OK(ti_fault_inject(&(TiFaultOptions){sizeof(TiFaultOptions), point, function, 1, status, 1}, &fault));
  return fault;
}

void on_threads(int count, void* (*body)(void*), void* argument) {
  pthread_t* threads = calloc(count, sizeof *threads);
  for (int i = 0; i < count; ++i) {
    if (pthread_create(&threads[i], NULL, body, argument) != 0) abort();
  }
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
  free(threads);
}

void on_another_thread(void* (*body)(void*), void* argument) { on_threads(1, body, argument); }

void count_call(void* counter) { __atomic_add_fetch((int*)counter, 1, __ATOMIC_SEQ_CST); }

static int remove_entry(const char* path, const struct stat* status, int type, struct FTW* walk) {
  (void)status;
  (void)type;
  (void)walk;
  return remove(path);
}

static void remove_scratch(void) { nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

const char* scratch_path(const char* name) {
  static char path[2 * PATH_MAX];
  if (scratch[0] == '\0') {
    snprintf(scratch, sizeof scratch, "%s/tiller-capi-XXXXXX", getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp");
    if (mkdtemp(scratch) == NULL) abort();
    atexit(remove_scratch);
  }
  snprintf(path, sizeof path, "%s/%s", scratch, name);
  return path;
}

void write_text(const char* path, const char* text) {
  FILE* file = fopen(path, "w");
  CHECK(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

int on_emulator(void) {
  const char* driver = getenv("TILLER_DRIVER");
  return driver != NULL && strcmp(driver, "emulator") == 0;
}

TiRuntime make_runtime(void) {
  TiRuntime runtime;
  OK(ti_runtime_create(NULL, &runtime));
  return runtime;
}
