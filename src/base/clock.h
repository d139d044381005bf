/* Real time, for diagnostics and for deciding who runs work. No outcome may depend on it. */
#ifndef TESSI_BASE_CLOCK_H
#define TESSI_BASE_CLOCK_H

#include <stdint.h>

uint64_t tessi_now_ns(void);

#endif
