/* Writes a target's first inputs into the folder that is the first argument, before libFuzzer reads
 * it. They are made afresh, so they never fall behind the library. */
#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

static const char *folder;

static void plant(const void *bytes, size_t size) {
  static int planted;
  char path[4096];
  (void)snprintf(path, sizeof path, "%s/first-%d", folder, planted++);
  FILE *file = fopen(path, "wb");
  if (!file) return; /* the argument is one input, to be run again */
  if (fwrite(bytes, 1, size, file) != size || fclose(file) != 0) abort();
}

/* NOLINTNEXTLINE(readability-identifier-naming, readability-non-const-parameter): libFuzzer's */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
  setenv("CMOCKA_TEST_ABORT", "1", 1);
  folder = *argc > 1 ? (*argv)[1] : NULL;
  if (folder) fuzz_sow(plant);
  return 0;
}
