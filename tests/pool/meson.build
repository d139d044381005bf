room_tests = ['pool']
