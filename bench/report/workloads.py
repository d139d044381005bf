"""The sections that come from tess-bench, and the colony. Each gives its tables as text."""

import json
import math
import sys
from functools import cache
from pathlib import Path
from statistics import fmean, geometric_mean
from tempfile import TemporaryDirectory

from runner import figure, run, table, write_map

MAPS = ['16room_000', 'AR0011SR', 'Aftershock', 'brc202d', 'den520d', 'maze512-8-0',
        'random512-10-0']
ROUTE_ROWS = ['path4', 'path8', 'edited', 'weighted', 'weighted --index', 'weighted8',
              'weighted8 --quick', 'weighted8 --index', 'field', 'reach']
CROWDS = {'warehouse-20-40-10-2-2': 5000, 'den520d': 2000, 'random-64-64-20': 500,
          'room-64-64-8': 500}
DENSE_CROWD = 'random-64-64-20', 1500
SCENES = {'village': ['den520d', '16room_000'], 'army': ['Aftershock', 'brc202d'], 'chase': [None],
          'horde': ['Aftershock', 'AR0011SR']}
BATTLE_MAP, HAULING_MAP = 'Aftershock', 'den520d'

# What a section needs of the maps' folder.
SCENARIOS = [name + suffix for name in MAPS for suffix in ('.map', '.map.scen')]
FILES = {
    'navigation': SCENARIOS,
    'sight': SCENARIOS,
    'scenes': sorted({name + '.map' for names in SCENES.values() for name in names if name}),
    'crowds': [name + '.map' for name in CROWDS],
}


def navigation(runner):
    def command(workload, name, *options):
        return workload, runner.maps / f'{name}.map', runner.maps / f'{name}.map.scen', *options

    @cache
    def baseline(workload, name):
        return runner.bench(*command(workload, name, '--plain'))

    rows, results = [], {}
    for row in ROUTE_ROWS:
        workload, *options = row.split()
        results[row] = [runner.bench(*command(workload, name, *options)) for name in MAPS]
        times, speedups = [], []
        for name, tess in zip(MAPS, results[row]):
            plain = baseline(workload, name)
            # tess-bench itself compares quick routes with the cheapest.
            if '--quick' not in options and not math.isclose(tess['check'], plain['check'],
                                                             rel_tol=1e-5, abs_tol=0.02):
                sys.exit(f'{row} on {name}: tess and the baseline give different answers')
            times.append(tess['us'])
            speedups.append(plain['us'] / tess['us'])
        rows.append([f'`{row}`', geometric_mean(times), f'**{figure(geometric_mean(speedups))}×**',
                     *(f'{figure(us)} ({figure(by, 2)}×)' for us, by in zip(times, speedups))])
    set_ups = [tess['setup'] for row in ROUTE_ROWS if '--' not in row for tess in results[row]]

    maze = 'maze512-8-0'
    one, two = runner.in_turns(command('batch', maze), command('batch', maze, '--threads', 2))
    others = [
        [f'`batch` on {maze}', f'{figure(one["us"])} µs a route'],
        ['the same with `--threads 2`', f'{figure(one["us"] / two["us"])} times as fast'],
        [f'`cut` on {maze}', f'{figure(runner.bench(*command("cut", maze))["us"])} µs'],
        ["a class's set-up, at most",
         f'{max(each["ns_per_tile"] for each in set_ups):.0f} ns and '
         f'{max(each["bytes_per_tile"] for each in set_ups):.0f} bytes a tile'],
    ]
    return (table(['workload', 'µs', 'faster', *MAPS], rows) + '\n\n' +
            table(['also', 'measured'], others) + '\n\n' + preparations(results))


def preparations(results):
    """What quick routes and the exact index give and cost, beyond the time of a whole route."""
    figures = {'mean_excess': '% over the cheapest', 'worst_excess': 'the same, at worst',
               'first_steps_us': 'µs for the first 16 steps', 'cost_us': 'µs for the cost alone',
               'table_entry_us': 'µs an entry of a table of costs',
               'repair_us': 'µs to repair an edit', 'ns_per_tile': 'ns a tile to build',
               'bytes_per_tile': 'bytes a tile, for the whole class'}
    rows = []
    for row in (row for row in ROUTE_ROWS if '--' in row):
        by_map = [{**tess, **tess['setup']} for tess in results[row]]
        for key in (key for key in figures if key in by_map[0]):
            values = [each[key] for each in by_map]
            rows.append([f'`{row}`', figures[key], fmean(values), *values])
    return table(['workload', 'figure', 'mean', *MAPS], rows)


def terrains(runner):
    worlds = {**runner.bench('terrains', millis=1000)['speedups'],
              **runner.bench('shapes', millis=1000)['speedups']}
    kinds = next(iter(worlds.values()))
    return table(['world', *kinds],
                 [[world, *(figure(by, 2) if by else '' for by in speedups.values())]
                  for world, speedups in worlds.items()])


def sight(runner):
    maps = [runner.maps / f'{name}.map' for name in MAPS]
    rows = []
    for radius in 12, 28:
        times = [runner.bench('sight', path, radius)['us'] for path in maps]
        rows.append([f'`sight`, radius {radius}', geometric_mean(times), *times])
    times = [runner.bench('rooms', path, f'{path}.scen')['us'] for path in maps]
    floods = [runner.bench('field', path, f'{path}.scen', '--plain')['us'] for path in maps]
    speedups = [flood / us for flood, us in zip(floods, times)]
    rows.append(['`rooms`', geometric_mean(times), *times])
    rows.append(['the same, times faster than one flood', geometric_mean(speedups), *speedups])
    return table(['workload', 'mean µs', *MAPS], rows)


def scene_row(runner, scene, name):
    command = [scene, runner.maps / f'{name}.map'] if name else [scene]
    result = runner.bench(*command, millis=8000)
    outcome = {'chase': '{caught} have caught up by tick {ticks}',
               'horde': 'progress {progress}'}.get(scene, 'wait {wait}, delay {delay}')
    return [f'`{scene}`', name or '', outcome.format(**result), result['sharp'], result['us'],
            round(result['worst_us']),
            runner.bench(*command, '--rollback', millis=2000)['rollback_ticks']]


def scenes(runner):
    rows = [scene_row(runner, scene, name) for scene, names in SCENES.items() for name in names]
    return (table(['scene', 'map', 'outcome', 'sharp turns, %', 'µs a tick', 'worst µs',
                   'a rollback, in ticks'], rows) + '\n\n' +
            'In `straight`, a lone agent strays at most {four} tiles from the line with four '
            'neighbours, {eight} with eight, and {hex} on hexagons.'
            .format(**runner.bench('straight')) + '\n\n' + games(runner))


def games(runner):
    command = 'battle', runner.maps / f'{BATTLE_MAP}.map'
    battle, foggy = runner.in_turns(command, (*command, '--fog'), turns=1, millis=5000)
    hauling = runner.bench('hauling', runner.maps / f'{HAULING_MAP}.map')
    fought = ('{waiting_percent}% of ticks spent waiting for a route, {pushed_by_enemies} pushed '
              'by enemies; a group spreads {spread} times')
    hauled = '{choice_us} µs a choice, and {tenfold_choice_us} among ten times the items'
    rows = [[name, where, outcome.format(**result), result['us'], round(result['worst_us'])]
            for name, where, outcome, result in (('`battle`', BATTLE_MAP, fought, battle),
                                                 ('`battle --fog`', BATTLE_MAP, '', foggy),
                                                 ('`hauling`', HAULING_MAP, hauled, hauling))]
    return table(['game', 'map', 'outcome', 'µs a tick', 'worst µs'], rows)


def crowd_costs(result):
    setup = result['setup']
    return [figure(result['worst_tick_us'] / result['us'], 2), f'{result["peak_mib"]:.1f}',
            f'{setup["ns_per_tile"]:.0f} ns, {setup["bytes_per_tile"]:.0f} bytes']


CROWD_COSTS = ['worst ÷ mean', 'peak MiB', 'set-up, a tile']


def crowds(runner):
    def measure(name, agents):
        command = 'crowd', runner.maps / f'{name}.map', agents
        tess, plain = runner.in_turns(command, (*command, '--plain'), turns=2, millis=1000)
        speedup = plain['us'] / tess['us']
        return speedup, [name, agents, tess['check'], plain['check'], tess['us'],
                         f'{figure(speedup)}×', *crowd_costs(tess)]

    speedups, rows = zip(*(measure(name, agents) for name, agents in CROWDS.items()))
    mean = ['geometric mean', *[''] * 4, f'**{figure(geometric_mean(speedups))}×**', *[''] * 3]
    return table(['map', 'agents', 'arrivals', "baseline's", 'µs a tick', 'faster', *CROWD_COSTS],
                 [*rows, mean, measure(*DENSE_CROWD)[1]])


def large_crowds(runner):
    rows = []
    for side, agents in (640, 10_000), (2048, 100_000):
        with TemporaryDirectory() as folder:
            open_map = write_map(Path(folder, 'open.map'), side, b'.' * side**2)
            tess = runner.bench('crowd', open_map, agents, millis=2000)
        rows.append([f'{side}²', agents, tess['check'], tess['us'], tess['us'] * 1000 / agents,
                     *crowd_costs(tess)])
    return table(['map', 'agents', 'arrivals', 'µs a tick', 'ns an agent', *CROWD_COSTS], rows)


def colony(runner):
    rows = []
    for scene in 'open', 'wall', 'paint':
        runs = [json.loads(run(runner.tess, 'colony', '--scene', scene, '--threads', 1, '--json'))
                for _ in range(1 if runner.quick else 7)]
        rows.append([f'`{scene}`', runs[0]['ticks'], min(each['mean_tick_us'] for each in runs)])
    return table(['scene', 'ticks until all have arrived', 'µs a tick'], rows)


def entities(runner):
    rows = []
    # The first of a group names its baseline.
    for group in (['move', 'move --threads 2'], ['churn'], ['retag', 'retag-moving'], ['lookup'],
                  ['tiers', 'tiers-panning'], ['empty-tasks'],
                  ['many-systems', 'many-systems --threads 2'], ['chains', 'chains --threads 2']):
        plain, *results = runner.in_turns([group[0], '--plain'], *map(str.split, group))
        rows += [[f'`{command}`', tess['us'], plain['us'], tess['us'] / plain['us'],
                  tess.get('bytes_per_entity', '')] for command, tess in zip(group, results)]
    return table(['workload', 'µs', "baseline's", '÷ baseline', 'bytes an entity'], rows)


def edits(runner):
    rows = []
    for command, other in (('autoexec-trivial --threads 2', 'one thread'),
                           ('autoexec-heavy --threads 2', 'one thread'),
                           ('pool --threads 8', 'two threads'),
                           ('one-edit', '128² tiles'), ('one-edit-nav', '128² tiles')):
        result = runner.bench(*command.split(), millis=1000)
        rows.append([f'`{command}`', result['us'], other, result['ratio']])
    return table(['workload', 'µs', 'beside', 'ratio'], rows)


def saves(runner):
    result = runner.bench('autosave', millis=5000)
    with TemporaryDirectory() as folder:
        colony_save = Path(folder, 'colony.tess')
        run(runner.tess, 'colony', '--ticks', 60, '--save', colony_save, '--json')
        colony_bytes = colony_save.stat().st_size
    times = {"the game's pause for a save in the background": 'pause_us',
             '`tess_archive_write`, until the file is on the disk': 'us',
             'reading the file and loading it': 'load_us',
             'the first tick after that': 'first_tick_us', 'the second': 'next_tick_us'}
    return (table(['work', 'ms'], [[work, result[key] / 1000] for work, key in times.items()]) +
            f'\n\nThe file is {figure(result["file_bytes"] / 1e6)} MB, and '
            f'{figure(result["check"] / 1e6)} MB uncompressed. That of '
            f'`tess colony --ticks 60 --save` is {figure(colony_bytes / 1e3)} KB.')


def state(runner):
    result = runner.bench('state', millis=3000)
    changes = {'one_percent': 'one value in every 100th chunk and cluster',
               'all_but_agents': 'every tile and every component',
               'everything': 'all that, and a step of every agent'}
    calls = ['snapshot', 'restore', 'hash']
    rows = [[changes.get(key, key.replace('_', ' ')), *(f'{times[call]:.3g}' for call in calls)]
            for key, times in result.items() if isinstance(times, dict)]
    return (table(['after writing', *calls], rows) + '\n\n' +
            f'The archive is {figure(result["archive_bytes"] / 1e6)} MB, and copying it takes '
            f'{figure(result["us"])} µs.\n\n' + saves(runner))
