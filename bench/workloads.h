/* Every workload. main.c gives them their names. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "bench.h"

/* The world and its edits */
bench_workload_fn bench_tile_writes;
bench_workload_fn bench_autoexec_trivial;
bench_workload_fn bench_autoexec_heavy;
bench_workload_fn bench_pool;

/* Navigation */

/* Crowds */

/* Entities and the schedule */

#endif
