subdir('common')
subdir('cli')
subdir('web')

tess_tool = executable('tess', cli_sources,
  c_args: strict_warnings,
  dependencies: [tool_dep, tess_dep],
  install: true,
  install_rpath: tool_rpath)

if meson.can_run_host_binaries()
  custom_target('tess.1',
    input: 'cli/tess.1.in',
    output: 'tess.1',
    depfile: 'tess.1.d',
    command: [generate, 'manual', '@OUTPUT@', '@INPUT@', tess_tool],
    install: true,
    install_dir: get_option('mandir') / 'man1',
    install_tag: 'man')
endif
