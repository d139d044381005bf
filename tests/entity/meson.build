room_tests = ['buffers', 'entities', 'model']
