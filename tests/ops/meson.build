room_tests = [
  'edits',
]
room_support = files('fixture.c')
