room_tests = [
  'agents',
  'arrival',
  'planning',
  'random',
  'resolvers',
  'state',
]
room_support = files('audit.c', 'chaos.c', 'stage.c')
