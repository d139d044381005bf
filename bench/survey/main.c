/* tess-survey MILLIS [PREFIX...]: times the features whose names start so, or all, for MILLIS at
 * each size. With 0, it runs only the small sizes.
 *
 * A line has these columns, with tabs between: the feature, its unit of work, what its size counts,
 * the size, nanoseconds for a unit in the best pass, the library's peak bytes, and a check value.
 * It needs no library but tess, so that it also builds as WebAssembly. */
#include "bench.h"
#include "common/text.h"
#include "survey.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Memory and the check value are taken after this many, so that neither depends on the speed. */
enum { COUNTED_PASSES = 2 };

#ifdef SURVEY_WRAPPER
static const feature_t *const lists[] = {wrapper_features};
#else
static const feature_t *const lists[] = {tile_features,     nav_features,   sight_features,
                                         crowd_features,    order_features, entity_features,
                                         schedule_features, state_features};
#endif

#ifdef SURVEY_THROUGH_TABLE
const tess_api_t *survey_api;
#endif

void survey_stop(void) {
  tool_fail("a call of the survey failed");
}

static double time_pass(const feature_t *feature, scene_t *scene) {
  scene->passes++;
  if (feature->prepare) feature->prepare(scene);
  const double began = tool_now_us();
  const uint64_t units = feature->pass(scene);
  const double us = tool_now_us() - began;
  if (units == 0) tool_fail("%s did no work", feature->name);
  return us * 1000 / (double)units;
}

static void measure(const feature_t *feature, uint32_t size, double millis) {
  bench_t meter = {0};
  const tess_hooks_t hooks = bench_counting_hooks(&meter);
  scene_t scene = {size, {TESS_SIZED(tess_world_desc_t), .hooks = &hooks}};
  feature->set_up(&scene);

  const double end = tool_now_us() + millis * 1000;
  double ns = INFINITY;
  while (scene.passes < COUNTED_PASSES) ns = fmin(ns, time_pass(feature, &scene));
  const size_t peak_bytes = meter.peak_bytes;
  uint64_t check = 0;
  if (scene.world) DO(world_hash, scene.world, &check);
  check += scene.sum;
  while (tool_now_us() < end) ns = fmin(ns, time_pass(feature, &scene));

  clear_scene(&scene);
  if (meter.bytes) tool_fail("%s leaks", feature->name);
  printf("%s\t%s\t%s\t%" PRIu32 "\t%.4g\t%zu\t%016" PRIx64 "\n", feature->name, feature->unit,
         feature->sizes->counts, size, ns, peak_bytes, check);
  (void)fflush(stdout);
}

static void measure_each_size(const feature_t *feature, double millis) {
  measure(feature, feature->sizes->small, millis);
  if (millis == 0) return;
  measure(feature, feature->sizes->usual, millis);
  measure(feature, 10 * feature->sizes->usual, millis);
}

/* Gives how many features there were. */
static size_t measure_all(const char *prefix, double millis) {
  size_t count = 0;
  for (size_t i = 0; i < TOOL_COUNT(lists); i++)
    for (const feature_t *feature = lists[i]; feature->name; feature++) {
      if (strncmp(feature->name, prefix, strlen(prefix)) != 0) continue;
      measure_each_size(feature, millis);
      count++;
    }
  return count;
}

int main(int argc, char **argv) {
  int64_t millis = 0;
  if (argc < 2 || !tool_parse_integer(argv[1], 0, INT32_MAX, &millis))
    tool_refuse("usage: tess-survey MILLIS [PREFIX...]");
#ifdef SURVEY_THROUGH_TABLE
  tool_check(tess_get_api(TESS_ABI_VERSION, TESS_API_REVISION, &survey_api));
#endif
  if (argc == 2) measure_all("", (double)millis);
  for (int i = 2; i < argc; i++)
    if (!measure_all(argv[i], (double)millis)) tool_refuse("no feature starts with '%s'", argv[i]);
  tool_close_file(stdout, "the output");
  return EXIT_SUCCESS;
}
