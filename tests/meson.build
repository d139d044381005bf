cmocka = dependency('cmocka', version: '>= 1.1')

# Tests link the static library, so that they can reach a room's internals too.
test_base = declare_dependency(
  compile_args: [internal_args, cc.get_supported_arguments('-Wno-unused-parameter')],
  include_directories: [internal_includes, include_directories('.')],
  dependencies: [cmocka, tess_static_dep, dependency('threads')])
test_support = declare_dependency(
  link_with: static_library('test-support', 'support/testing.c', dependencies: test_base),
  dependencies: test_base)

# Each room sets `room_tests`, where 'name' stands for name_test.c, and may set `room_support` to
# sources that they share. The programs are built as tests/room-name.
foreach room : [
  'base',
  'pool',
  'world',
  'schedule',
]
  room_support = []
  subdir(room)
  shared = []
  if room_support.length() > 0
    shared = static_library(room + '-support', room_support, dependencies: test_support)
  endif
  foreach name : room_tests
    program = executable(room + '-' + name, room / name + '_test.c',
      link_with: shared, dependencies: test_support)
    test(name, program,
      suite: room, protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 120)
  endforeach
endforeach
