/* What the module's builder and its user agree on. */
#ifndef HEAT_PLAN_H
#define HEAT_PLAN_H

/* A launch of the graph "advance" takes this many steps. It is even, so the result ends where the input was. */
enum { kStepsPerLaunch = 20 };

#endif
