room_tests = ['archive', 'schema', 'snapshot']
