library_sources += files(
  'call.c',
  'clock.c',
  'env.c',
  'hash.c',
  'layout.c',
  'map.c',
  'sort.c',
  'vec.c',
  'version.c',
  'writer.c',
)
