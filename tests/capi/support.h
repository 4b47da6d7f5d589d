/* What the C API's tests share. */
#ifndef TILLER_TESTS_SUPPORT_H
#define TILLER_TESTS_SUPPORT_H

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "tiller/testing.h"
#include "tiller/tiller.h"

void check_code(TiError actual, TiError expected, const char* part, const char* what, const char* file, int line);

#define OK(call) check_code(call, TI_ERROR_SUCCESS, "", #call, __FILE__, __LINE__)

/* Also checks that the failure became the last error, and that its report holds `part`. */
#define FAILS(call, code, part) check_code(call, TI_ERROR_##code, part, #call, __FILE__, __LINE__)

/* This thread's reports. Each lasts until the next call of either. */
const char* last_report(void);
const char* first_report(void);

/* Checks the rule for a caller's buffer, with every capacity from 0 to one past what `expected` needs. */
void check_buffer_rule(TiError (*fill)(void* subject, uint64_t* size, char* text), void* subject, TiError when_it_fits,
                       const char* expected);

/* The test program gives Tiller an allocator that counts. */
int64_t live_allocations(void);
int64_t total_allocations(void);

TiFault inject(TiFaultPoint point, const char* function, int32_t status);
void on_another_thread(void* (*body)(void*), void* argument);
void on_threads(int count, void* (*body)(void*), void* argument);

/* Adds one to the int that `counter` points to, from any thread. */
void count_call(void* counter);

/* A file name in a folder that is removed at exit. It lasts until the next call. */
const char* scratch_path(const char* name);
void write_text(const char* path, const char* text);

int on_emulator(void);
TiRuntime make_runtime(void);

#endif
