library_sources += files(
  'batch.c',
  'edit.c',
  'execute.c',
  'kind.c',
  'operation.c',
  'ops.c',
  'plan.c',
  'run.c',
)
