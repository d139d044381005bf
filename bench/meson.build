bench_sources = files(
  'bench.c',
  'crowd.c',
  'ecs.c',
  'edits.c',
  'entities.c',
  'main.c',
  'nav.c',
  'nav_duel.c',
  'nav_plain.c',
  'nav_terrain.c',
  'schedule.c',
  'state.c',
  'tiers.c',
  'world.c',
)

tess_bench = executable('tess-bench', bench_sources,
  c_args: strict_warnings,
  dependencies: [tool_dep, tess_dep])
