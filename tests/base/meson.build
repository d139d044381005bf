room_tests = ['containers', 'writer']
