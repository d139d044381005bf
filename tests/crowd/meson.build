room_tests = [
  'agents',
  'arrival',
  'planning',
  'random',
  'resolvers',
  'standstill',
  'state',
]
room_support = files('audit.c', 'chaos.c', 'stage.c')
