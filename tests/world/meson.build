room_tests = ['changes', 'chunks', 'parts', 'residency', 'shapes', 'tiles', 'visits']
