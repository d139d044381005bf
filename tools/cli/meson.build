cli_sources = files(
  'main.c',
  'map.c',
  'path.c',
)
