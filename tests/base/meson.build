room_tests = ['containers']
