#include "base/clock.h"

#if TESSI_THREADS
#include <uv.h>

uint64_t tessi_now_ns(void) {
  return uv_hrtime();
}
#elif defined(_WIN32)
#include <windows.h>

uint64_t tessi_now_ns(void) {
  LARGE_INTEGER now, per_second;
  QueryPerformanceCounter(&now);
  QueryPerformanceFrequency(&per_second);
  return (uint64_t)((double)now.QuadPart * 1e9 / (double)per_second.QuadPart);
}
#else
#include <time.h>

uint64_t tessi_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
#endif
