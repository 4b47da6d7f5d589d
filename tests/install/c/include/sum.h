#include "base.h"

#define SUM (BASE + EXTRA)
