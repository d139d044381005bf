subdir('common')
subdir('cli')
subdir('web')

tess_tool = executable('tess', cli_sources,
  c_args: strict_warnings,
  dependencies: [tool_dep, tess_dep],
  install: true)
