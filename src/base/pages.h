/* What tess asks of the system's virtual memory. */
#ifndef TESSI_BASE_PAGES_H
#define TESSI_BASE_PAGES_H

#include <stddef.h>

/* For a block that has yet to be written. Large ones are mostly read at random, where small pages
 * cost a walk of the page tables for each access. It is only a hint. */
void tessi_prefer_huge_pages(void *start, size_t bytes);

#endif
