custom_target('reference.html',
  input: [tess_h, function_list, api_h],
  output: 'reference.html',
  depfile: 'reference.html.d',
  command: [generate, 'reference', '@OUTPUT@', '@INPUT@'],
  install: true,
  install_dir: get_option('datadir') / 'doc/tess',
  install_tag: 'doc')
