room_tests = ['buffers', 'cells', 'entities', 'model']
