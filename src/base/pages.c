#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */
#include "base/pages.h"

#if defined(__linux__)
#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 1 << 21 };

void tessi_prefer_huge_pages(void *start, size_t bytes) {
  const size_t lead = (size_t) - (uintptr_t)start % HUGE_PAGE;
  if (bytes >= lead + HUGE_PAGE)
    (void)madvise((char *)start + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
#else
void tessi_prefer_huge_pages(void *start, size_t bytes) {
  (void)start;
  (void)bytes;
}
#endif
