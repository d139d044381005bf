room_tests = ['inputs', 'stages']
