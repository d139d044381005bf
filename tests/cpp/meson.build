if not with_cpp
  subdir_done()
endif

foreach name, options : {'wrapper': [], 'no_exceptions': ['cpp_eh=none', 'cpp_rtti=false']}
  program = executable('cpp-' + name, name + '_test.cpp',
    cpp_args: cpp_warnings, override_options: ['cpp_std=c++11'] + options,
    dependencies: [cmocka, tess_dep])
  test(name, program, suite: 'cpp', protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'})
endforeach
