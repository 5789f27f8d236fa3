/* worker/evaluate/startup/startup.h: evaluates what a program runs before main(). */
#ifndef TL_WORKER_EVALUATE_STARTUP_STARTUP_H
#define TL_WORKER_EVALUATE_STARTUP_STARTUP_H
#include "worker/evaluate/startup/memory.h"

/* Runs the constructors of the units that start, by priority and then in link order, and after
 * them the functions in `later`. Past `patience` instructions, long loops are skipped. */
void startup_run(struct memory *memory, const GPtrArray *later, guint64 patience);
#endif
