room_tests = []
