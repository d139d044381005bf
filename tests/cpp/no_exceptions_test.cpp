// Many engines are built with neither exceptions nor RTTI, and have a macro named check.
#define check(condition) static_cast<void>(condition)

#include "testing.hpp"

static_assert(!TESS_EXCEPTIONS, "this test is built without them");

static void a_lambda_fails_by_its_status(void **) {
  tess::world world = make_world();
  tess_schedule_t *schedule = tess::get(tess_schedule_create, world, nullptr);
  world.add_task(schedule, task_named("second fails"),
                 [](tess_slice_t *slice) { return slice->tick == 2 ? TESS_ERROR_LIMIT : TESS_OK; });
  tess::check_ok(tess_schedule_seal(schedule));
  world.check_ok(tess_schedule_run_tick(schedule, nullptr));
  assert_int_equal(tess_schedule_run_tick(schedule, nullptr), TESS_ERROR_LIMIT);
}

int main() {
  const CMUnitTest tests[] = {cmocka_unit_test(a_lambda_fails_by_its_status)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
