room_tests = ['village']
room_support = files('village.c')
room_deps = declare_dependency(
  compile_args: '-DGOLDEN_FOLDER="@0@"'.format(meson.current_source_dir()))

executable('play', 'play.c', 'village.c', dependencies: tess_dep)
