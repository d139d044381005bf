bench_sources = files(
  'bench.c',
  'crowd.c',
  'edits.c',
  'main.c',
  'nav.c',
  'world.c',
)

tess_bench = executable('tess-bench', bench_sources,
  c_args: strict_warnings,
  dependencies: [tool_dep, tess_dep])
