room_tests = ['calls', 'containers', 'writer']
