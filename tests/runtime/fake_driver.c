/* A driver that goes no further than starting, and whose name look-ups fail without writing their output.
   FAKE_VERSION and FAKE_STATUS in the environment say what it reports. */

#include <stdlib.h>

static int setting(const char* name, int otherwise) {
  const char* value = getenv(name);
  return value != NULL ? atoi(value) : otherwise;
}

int cuDriverGetVersion(int* version) {
  if (setting("FAKE_STATUS", 0) == 34) return 34; /* The stub answers everything so. */
  *version = setting("FAKE_VERSION", 12000);
  return 0;
}

int cuInit(unsigned flags) {
  (void)flags;
  return setting("FAKE_STATUS", 0);
}

int cuGetErrorName(int status, const char** text) {
  (void)status;
  (void)text;
  return 4;
}

int cuGetErrorString(int status, const char** text) {
  (void)status;
  *text = (const char*)1; /* Fatal to anyone who trusts it. */
  return 4;
}
