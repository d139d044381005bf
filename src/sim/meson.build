library_sources += files(
  'destinations.c', 'inbox.c', 'input_log.c', 'inputs.c', 'pawns.c', 'recording.c', 'sim.c')
