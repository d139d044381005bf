room_tests = [
  'auto_exec',
  'domains',
  'edits',
  'faults',
  'kernels',
  'random',
]
room_support = files('fixture.c')
