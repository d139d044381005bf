library_sources += files('compare.c', 'file.c', 'inspect.c', 'load.c', 'read.c', 'snapshot.c', 'write.c')
