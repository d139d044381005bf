/* A world's buffers. */
#ifndef TESSI_ENTITY_HEAP_H
#define TESSI_ENTITY_HEAP_H

#include "entity/store.h"

/* The same heap, for the task that declared that it writes it: its calls work in a frozen world. */
tess_heap_t *tessi_heap_for_writer(tess_heap_t *heap);

#endif
