tess_h = files('tess.h')
api_h = custom_target('api.h',
  input: [tess_h, function_list, 'api.h.in'],
  output: 'api.h',
  depfile: 'api.h.d',
  command: [generate, 'header', '@OUTPUT@', '@INPUT@'],
  install: true,
  install_dir: get_option('includedir') / 'tess',
  install_tag: 'devel')
