# cmocka as a static library for the tests, with GCC or Clang. Nothing is installed.
project('cmocka', 'c',
  version: '1.1.5',
  license: 'Apache-2.0',
  default_options: ['c_std=gnu99', 'warning_level=0', 'werror=false'])

posix = host_machine.system() == 'windows' ? [] : ['CLOCK_REALTIME', 'SIGLONGJMP', 'STRSIGNAL']
features = []
foreach feature : posix + ['INTTYPES_H', 'SIGNAL_H', 'STRINGS_H', 'STRUCT_TIMESPEC',
                           'GCC_THREAD_LOCAL_STORAGE']
  features += '-DHAVE_' + feature
endforeach

includes = include_directories('include', is_system: true)
cmocka = static_library('cmocka', 'src/cmocka.c',
  c_args: features, include_directories: includes, override_options: ['c_std=gnu99'])
cmocka_dep = declare_dependency(link_with: cmocka, include_directories: includes)
