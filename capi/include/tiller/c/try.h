/* Part of tiller/tiller.h: macros that pass a failure up, and add the caller's file and line to its report.
 *
 *   static TiError run(TiDevice device) {
 *     TiError status = TI_ERROR_SUCCESS;
 *     TiStream stream = NULL;
 *     TI_TRY_GOTO(status, cleanup, ti_stream_create(device, NULL, &stream));
 *     TI_TRY_GOTO(status, cleanup, TI_CALL("runtime", cudaMemset(memory, 0, size)));
 *   cleanup:
 *     ti_stream_destroy(stream);
 *     return status;
 *   }
 */
#ifndef TILLER_C_TRY_H
#define TILLER_C_TRY_H

#include "tiller/c/error.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the code of any call that gives a TiError, if it is a failure. INCOMPLETE is not one. */
#define TI_TRY(...)                                                                        \
  do {                                                                                     \
    const TiError ti_tried = (__VA_ARGS__);                                                \
    if (ti_tried < 0) return ti_error_pass_up(ti_tried, #__VA_ARGS__, __FILE__, __LINE__); \
  } while (0)

/* The same, but puts the code in `status` and jumps to `label`. Success leaves `status` as it was. */
#define TI_TRY_GOTO(status, label, ...)                                        \
  do {                                                                         \
    const TiError ti_tried = (__VA_ARGS__);                                    \
    if (ti_tried < 0) {                                                        \
      (status) = ti_error_pass_up(ti_tried, #__VA_ARGS__, __FILE__, __LINE__); \
      goto label;                                                              \
    }                                                                          \
  } while (0)

/* Makes another library's call, and gives a TiError as ti_status_check does. The report shows the expression and its
 * line. tiller/testing.h can fail the call without running it. */
#define TI_CALL(domain, ...)                                                                                 \
  ti_call_check(domain, ti_call_is_injected(#__VA_ARGS__) ? ti_call_get_injected() : (int32_t)(__VA_ARGS__), \
                #__VA_ARGS__, __FILE__, __LINE__)

/* What the macros call. The first adds a frame to the last error, and first stores one if that has another code. The
 * others keep `expression` and `file`, which must be static. */
TI_API TiError ti_error_pass_up(TiError code, const char* expression, const char* file, uint32_t line);
TI_API TiBool ti_call_is_injected(const char* expression);
TI_API int32_t ti_call_get_injected(void);
TI_API TiError ti_call_check(const char* domain, int32_t native, const char* expression, const char* file,
                             uint32_t line);

#ifdef __cplusplus
}
#endif

#endif
