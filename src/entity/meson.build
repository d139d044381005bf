library_sources += files(
  'archetype.c',
  'change.c',
  'commands.c',
  'component.c',
  'entities.c',
  'heap.c',
  'position.c',
  'query.c',
  'rows.c',
  'slabs.c',
  'store.c',
  'visit.c',
)
