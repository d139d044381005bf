project('game', 'c', default_options: ['buildtype=plain'])

foreach name, static : {'shared': false, 'static': true}
  executable(name, 'tutorial.c', dependencies: dependency('tess', static: static))
endforeach
