room_tests = [
  'random_fields',
  'random_routes',
]
room_support = files('model.c', 'scene.c')
