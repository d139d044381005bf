/* Every workload, by the file that holds it. main.c gives them their names. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "bench.h"

/* world.c */
bench_workload_fn bench_tile_writes;

/* Navigation */

/* Crowds */

/* Entities and the schedule */

#endif
