room_tests = [
  'auto_exec',
  'domains',
  'edits',
  'faults',
  'kernels',
  'random',
  'state',
]
room_support = files('fixture.c')
