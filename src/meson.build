library_sources = []
foreach room : [
  'base',
  'pool',
  'world',
  'save',
  'nav',
  'crowd',
  'entity',
  'schedule',
  'ops',
  'delta',
  'sim',
]
  subdir(room)
endforeach

internal_includes = include_directories('.')
internal_args = [
  '-DTESSI_THREADS=@0@'.format(get_option('threads').to_int()),
  '-DTESSI_DIAGNOSTICS=@0@'.format(get_option('diagnostics').to_int()),
]

library_deps = [cc.find_library('m', required: false)]
if get_option('threads')
  library_deps += [dependency('libuv', version: '>= 1.44'), dependency('threads')]
endif
xxhash_headers = dependency('libxxhash', version: '>= 0.8').partial_dependency(
  compile_args: true, includes: true)

version_script = meson.current_source_dir() / 'libtess.map'
libtess = both_libraries('tess', library_sources,
  c_args: [
    internal_args, strict_warnings, '-DTESS_BUILDING',
    # Splitting paths turns the last conditional move of a loop into a branch that mispredicts.
    cc.get_supported_arguments('-fno-semantic-interposition', '-fno-split-paths'),
  ],
  include_directories: [public_includes, internal_includes],
  dependencies: [library_deps, xxhash_headers],
  gnu_symbol_visibility: 'hidden',
  link_args: cc.get_supported_link_arguments('-Wl,--version-script=' + version_script),
  link_depends: version_script,
  soversion: 1,
  install: true)

tess_dep = declare_dependency(
  link_with: libtess.get_shared_lib(), include_directories: public_includes)
tess_static_dep = declare_dependency(
  link_with: libtess.get_static_lib(), include_directories: public_includes,
  dependencies: library_deps)
meson.override_dependency('tess', tess_dep, static: false)
meson.override_dependency('tess', tess_static_dep, static: true)

import('pkgconfig').generate(libtess,
  description: 'Deterministic simulation for tile-based games')
