room_tests = [
  'classes',
  'large_maps',
  'random_fields',
  'random_routes',
  'routes',
]
room_support = files('model.c', 'scene.c')
