library_sources += files('input_log.c', 'inputs.c', 'pawns.c', 'recording.c', 'sim.c')
