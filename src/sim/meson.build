library_sources += files('input_log.c', 'inputs.c', 'recording.c', 'sim.c')
