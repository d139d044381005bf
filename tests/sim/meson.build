room_tests = ['inputs', 'pawns', 'stages']
