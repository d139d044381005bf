/* Loops that copy values of a size known only at run time, as fast as if it were a constant. */
#ifndef TESSI_ENTITY_COPY_H
#define TESSI_ENTITY_COPY_H

#include "base/compiler.h"

#include <string.h>

/* Calls a TESSI_INLINE `function(size, ...)`, with a copy of it for each common size, in which
 * memcpy is a plain move. */
#define TESSI_CALL_SIZED(function, size, ...)                                                      \
  ((size) == 4    ? function(4, __VA_ARGS__)                                                       \
   : (size) == 8  ? function(8, __VA_ARGS__)                                                       \
   : (size) == 12 ? function(12, __VA_ARGS__)                                                      \
   : (size) == 16 ? function(16, __VA_ARGS__)                                                      \
                  : function(size, __VA_ARGS__))

#endif
