/* `tess inspect` and `tess diff`: looking into archives without the game that saved them. */
#include "cli/commands.h"
#include "common/options.h"
#include "common/program.h"

#include <inttypes.h>
#include <stdlib.h>

/* A name from a file may hold anything, and must not be able to steer the terminal. */
static void print_name(const char *name) {
  for (const unsigned char *c = (const unsigned char *)name; *c; c++)
    putchar(*c < ' ' || *c == 0x7f ? '?' : *c);
}

static tess_archive_part_t part_at(const tess_archive_t *archive, uint32_t index) {
  tess_archive_part_t part = {TESS_SIZED(tess_archive_part_t)};
  tool_check(tess_archive_part(archive, index, &part));
  return part;
}

static void describe(const tess_archive_t *archive) {
  tess_archive_info_t info = {TESS_SIZED(tess_archive_info_t)};
  tool_check(tess_archive_info(archive, &info));
  const tess_box_t box = info.bounds;
  printf("format %u, simulation revision %u, %" PRIu64 " bytes, hash %016" PRIx64 "\n", info.format,
         info.simulation_revision, info.bytes, info.hash);
  printf("a %s %s world from (%d, %d, %d) to (%d, %d, %d), with %u chunks of %d x %d x %d\n\n",
         info.world_flags & TESS_WORLD_SPARSE ? "sparse" : "dense",
         info.lattice == TESS_LATTICE_HEX ? "hex" : "square", box.min.x, box.min.y, box.min.z,
         box.max.x, box.max.y, box.max.z, info.resident_chunks, info.chunk_extent.x,
         info.chunk_extent.y, info.chunk_extent.z);
  printf("%10s  %-16s  part\n", "bytes", "hash");
  for (uint32_t i = 0; i < info.part_count; i++) {
    const tess_archive_part_t part = part_at(archive, i);
    printf("%10" PRIu64 "  %016" PRIx64 "  ", part.bytes, part.hash);
    print_name(part.name);
    putchar('\n');
  }
}

int cli_inspect(const char **words) {
  const tool_syntax_t syntax = {.usage = "tess inspect FILE",
                                .about =
                                    "Checks an archive, and describes its world and its parts.",
                                .min_operands = 1,
                                .max_operands = 1};
  tool_arguments_t arguments = tool_arguments_parse(&syntax, words);
  tess_archive_t *archive = tool_read_archive(arguments.operands[0]);
  describe(archive);
  tess_archive_destroy(archive);
  tool_arguments_free(&arguments);
  return EXIT_SUCCESS;
}

static void print_difference(const tess_difference_t *found) {
  if (found->kind == TESS_DIFFERENCE_NONE) {
    puts("the archives hold the same state");
    return;
  }
  if (found->kind == TESS_DIFFERENCE_TILE)
    printf("tile (%d, %d, %d) differs in field ", found->tile.x, found->tile.y, found->tile.z);
  else if (found->kind == TESS_DIFFERENCE_OTHER)
    (void)fputs(found->section ? "they differ in part " : "only one has the part ", stdout);
  else
    printf("%s 0x%" PRIx64 " differs in part ",
           found->kind == TESS_DIFFERENCE_AGENT ? "agent" : "entity", found->id);
  print_name(found->part);
  if (found->section && *found->section) {
    (void)fputs(", at ", stdout);
    print_name(found->section);
  }
  putchar('\n');
}

int cli_diff(const char **words) {
  const tool_syntax_t syntax = {
      .usage = "tess diff A B",
      .about = "Names the first tile, entity or agent that differs between two archives.\n"
               "The exit status is 0 if they hold the same state, and 1 if not.",
      .min_operands = 2,
      .max_operands = 2};
  tool_arguments_t arguments = tool_arguments_parse(&syntax, words);
  tess_archive_t *a = tool_read_archive(arguments.operands[0]);
  tess_archive_t *b = tool_read_archive(arguments.operands[1]);
  tess_difference_t difference = {TESS_SIZED(tess_difference_t)};
  tool_check(tess_archive_compare(a, b, &difference));
  print_difference(&difference);
  tess_archive_destroy(a);
  tess_archive_destroy(b);
  tool_arguments_free(&arguments);
  return difference.kind != TESS_DIFFERENCE_NONE;
}
