declared = custom_target('declared.inc',
  input: tess_h,
  output: 'declared.inc',
  depfile: 'declared.inc.d',
  command: [generate, 'sized', '@OUTPUT@', '@INPUT@'])

room_tests = ['sizes', 'table']
room_deps = declare_dependency(sources: declared)

# Each numbered folder is one revision, as `tools/dev abi` recorded it.
foreach line : fs.read(function_list[0]).split()
  revision = line.strip('[]')
  if not line.startswith('[') or not fs.is_dir(revision)
    continue
  endif
  pins = custom_target(f'pins-@revision@.c',
    input: revision / 'tess/api.h',
    output: f'pins-@revision@.c',
    depfile: f'pins-@revision@.c.d',
    command: [generate, 'pins', '@OUTPUT@', '@INPUT@'])
  pinned = static_library('pins-' + revision, pins,
    dependencies: tess_headers, override_options: 'werror=true')
  old_game = executable('old-game-' + revision, 'old_game.c',
    include_directories: revision,
    dependencies: tess_dep.partial_dependency(links: true, link_args: true))
  test('revision-' + revision, old_game, depends: pinned, suite: 'abi')
endforeach
