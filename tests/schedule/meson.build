room_tests = ['cadence']
