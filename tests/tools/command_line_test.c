#include "common/options.h"
#include "tools/run.h"

#include <string.h>

static void each_kind_of_option_reaches_its_place(void **state) {
  uint32_t count = 0;
  uint32_t untouched = 7;
  uint32_t scene = 0;
  const char *name = NULL;
  tess_coord_t tile = {0};
  bool loud = false;
  bool count_given = false;
  const tool_option_t options[] = {
      {"count", "N", "", .number = &count, .given = &count_given},
      {"other", "N", "", .number = &untouched},
      {"scene", "open|opener|wall", "", .choice = &scene},
      {"name", "TEXT", "", .text = &name},
      {"at", "X,Y", "", .tile = &tile},
      {"loud", NULL, "", .flag = &loud},
  };
  const tool_syntax_t syntax = {
      .options = options, .option_count = COUNT(options), .max_operands = 3};
  const char *words[] = {"one", "--count=010", "--scene", "opener", "--name", "a",     "--name",
                         "b c", "--at",        "-3,4",    "--loud", "--",     "--two", NULL};
  tool_arguments_t arguments = tool_arguments_parse(&syntax, words);
  assert_int_equal(count, 10);
  assert_true(count_given);
  assert_int_equal(untouched, 7);
  assert_int_equal(scene, 1);
  assert_string_equal(name, "b c");
  assert_coord_equal(tile, AT(-3, 4));
  assert_true(loud);
  assert_int_equal(arguments.operand_count, 2);
  assert_string_equal(arguments.operands[0], "one");
  assert_string_equal(arguments.operands[1], "--two");
  assert_null(arguments.operands[2]);
  tool_arguments_free(&arguments);
}

static void help_and_version_succeed(void **state) {
  assert_non_null(strstr(run_output(RUN_TESS("--help")), "\n  map "));
  assert_non_null(strstr(run_output(RUN_TESS("--version")), "tess " TESS_VERSION));
  assert_non_null(strstr(run_output(RUN_TESS("map", "--help")), "Usage: tess map MAP"));
}

static void an_impossible_command_line_is_refused(void **state) {
  run_refused(RUN_TESS(NULL), "a command is missing");
  run_refused(RUN_TESS("paint"), "'paint' is not a command");
  run_refused(RUN_TESS("map"), "an argument is missing");
  run_refused(RUN_TESS("map", "a", "b", "c"), "unexpected argument 'c'");
  run_refused(RUN_TESS("map", "a", "--colour"), "--colour: unknown option");
  run_refused(RUN_TESS("map", "a", "--png"), "--png: missing argument");
  run_refused(RUN_TESS("map", "a", "--json=no"), "does not take an argument");
}

RUN_TOOL_TESTS(TEST(each_kind_of_option_reaches_its_place), TEST(help_and_version_succeed),
               TEST(an_impossible_command_line_is_refused))
