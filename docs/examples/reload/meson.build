plugins = []
foreach growth : ['1', '10']
  plugins += shared_module('game-' + growth, 'game.c',
    c_args: [strict_warnings, '-DGROWTH=' + growth], dependencies: tess_headers)
endforeach

host = executable('host', 'host.c',
  c_args: strict_warnings, dependencies: [tess_headers, cc.find_library('dl', required: false)])
test('reload', host, args: [libtess_shared, plugins], suite: 'examples')
