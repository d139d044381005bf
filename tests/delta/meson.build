room_tests = ['frames', 'mirror']
