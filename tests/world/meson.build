room_tests = ['tiles']
