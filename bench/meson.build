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
  # A short loop that happens to straddle a cache line can take half as long again.
  c_args: [strict_warnings, cc.get_supported_arguments('-falign-loops=32')],
  dependencies: [tool_dep, tess_dep])
