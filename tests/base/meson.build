room_tests = ['calls', 'containers', 'plain_bits', 'writer']
