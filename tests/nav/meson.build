room_tests = [
  'classes',
  'random_fields',
  'random_routes',
  'routes',
]
room_support = files('model.c', 'scene.c')
