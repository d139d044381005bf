library_sources += files(
  'frame.c',
  'schedule.c',
  'task.c',
  'tick.c',
)
