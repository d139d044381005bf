"""The sections that time everything at three sizes: each feature, each interface, and the tool."""

import random
import sys
import time
from collections import namedtuple
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from runner import ROOT, figure, run, table, write_map

SIZES = ['small', 'usual', 'large']
MILLIS = 25  # for each feature at each size

Timing = namedtuple('Timing', 'unit counts size ns peak_bytes check')


@cache
def take_survey(runner, *program):
    """Gives each feature's timings, from small to large."""
    found = {}
    for line in run(*program, 0 if runner.quick else MILLIS).splitlines():
        name, unit, counts, size, ns, peak_bytes, check = line.split('\t')
        found.setdefault(name, []).append(
            Timing(unit, counts, int(size), float(ns), int(peak_bytes), check))
    return found


def shared_survey(runner):
    return take_survey(runner, runner.build / 'bench/survey/tess-survey')


def features(runner):
    def side_by_side(values):
        return ' / '.join(values)

    return table(['feature', 'sizes', 'unit of work', 'ns a unit', 'peak bytes ÷ size'], [
        [f'`{name}`', side_by_side(f'{each.size:,}' for each in timings) + ' ' + timings[0].counts,
         timings[0].unit, side_by_side(figure(each.ns, 2) for each in timings),
         side_by_side(figure(each.peak_bytes / each.size, 2) for each in timings)]
        for name, timings in shared_survey(runner).items()])


def compare(interface, found, shared):
    for name, timings in found.items():
        if [each.check for each in timings] != [each.check for each in shared[name]]:
            sys.exit(f'{name} has another result through {interface}')
    ratios = {name: [each.ns / base.ns for each, base in zip(timings, shared[name])]
              for name, timings in found.items()}
    dearest = max(ratios, key=lambda name: geometric_mean(ratios[name]))
    memory = [each.peak_bytes / base.peak_bytes
              for name, timings in found.items() for each, base in zip(timings, shared[name])]
    return [interface, len(found), *map(geometric_mean, zip(*ratios.values())),
            f'`{dearest}`, {figure(geometric_mean(ratios[dearest]))}', geometric_mean(memory)]


def interfaces(runner):
    programs = {}
    for interface, suffix in (('`libtess.a`', 'static'), ('`tess_api_t`', 'table'),
                              ('`tess.hpp`', 'wrapper')):
        target = f'bench/survey/tess-survey-{suffix}'
        run('ninja', '-C', runner.build, target)
        programs[interface] = [runner.build / target]
    run(ROOT / 'tools/web/build.sh', runner.build / 'web', 'survey')
    programs['WebAssembly'] = ['node', runner.build / 'web/tess-survey.js']

    rows = [compare(interface, take_survey(runner, *program), shared_survey(runner))
            for interface, program in programs.items()]
    sizes = SIZES[:1] if runner.quick else SIZES
    return table(['interface', 'features', *sizes, 'dearest feature', 'memory'], rows)


def write_inputs(folder, side):
    """A map with a tree on one tile in 16, and 100 routes of at most 64 steps along each axis."""
    dice = random.Random(side)
    marks = dice.randbytes(side**2).translate(b'T' * 16 + b'.' * 240)
    lines = ['version 1']
    for _ in range(100):
        corner = [dice.randrange(side - 63) for _ in 'xy']
        ends = [str(low + dice.randrange(64)) for low in corner * 2]
        lines.append('\t'.join(['0', 'wood.map', str(side), str(side), *ends, '0']))
    Path(folder, 'wood.scen').write_text('\n'.join(lines + ['']), encoding='utf-8')
    return write_map(Path(folder, 'wood.map'), side, marks), Path(folder, 'wood.scen')


def cost_of(folder, *command):
    """The best time of a whole process, and its peak memory."""
    seconds = []
    while len(seconds) < 10 and sum(seconds) < 0.5:
        began = time.perf_counter()
        run(*command)
        seconds.append(time.perf_counter() - began)
    # A process that Python starts is charged with Python's own peak, so a small one starts it.
    peak = Path(folder, 'peak')
    run('/usr/bin/time', '--format', '%M', '--output', peak, *command)
    return f'{figure(min(seconds) * 1000, 2)} ms, {figure(int(peak.read_text()) / 1024, 2)} MiB'


def tool(runner):
    sides = [64] if runner.quick else [64, 512, 1619]
    rows = {}
    for side in sides:
        with TemporaryDirectory() as folder:
            wood, routes = write_inputs(folder, side)
            save = Path(folder, 'colony.tess')
            for label, arguments in {
                '`--version`': ['--version'],
                '`map`': ['map', wood],
                '`map --png`': ['map', wood, '--png', Path(folder, 'wood.png')],
                '`path`, 100 short routes': ['path', wood, routes, '--neighbours', 4],
                '`colony --map --save`, 100 ticks': [
                    'colony', '--map', wood, '--agents', side**2 // 256, '--ticks', 100,
                    '--threads', 1, '--save', save],
                '`colony --load`, 1 tick': ['colony', '--load', save, '--ticks', 1, '--threads', 1],
                '`inspect`': ['inspect', save],
                '`diff`': ['diff', save, save],
            }.items():
                rows.setdefault(label, [label]).append(cost_of(folder, runner.tess, *arguments))
    return table(['`tess`', *(f'{side}² tiles, {side**2 // 256:,} agents' for side in sides)],
                 rows.values())
