"""Runs the programs of a build, and writes figures as Markdown."""

import json
import math
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command):
    """Gives a program's output. If it fails, it has said why, and the report ends."""
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, stdout=subprocess.PIPE, encoding='utf-8', check=True).stdout
    except (OSError, subprocess.CalledProcessError) as failure:
        sys.exit(f'{" ".join(words)} failed: {getattr(failure, "stdout", "") or failure}')


class Runner:
    def __init__(self, build, maps, quick):
        self.build, self.maps, self.quick = build, maps, quick
        self.tess = build / 'tools/tess'

    def bench(self, *arguments, millis=500):
        return json.loads(run(self.build / 'bench/tess-bench', *arguments,
                              '--millis', 0 if self.quick else millis))

    def in_turns(self, *commands, turns=3, millis=250):
        """The best result of each command. They take turns, so a noisy moment spoils none."""
        rounds = [[self.bench(*command, millis=millis) for command in commands]
                  for _ in range(1 if self.quick else turns)]
        return [min(results, key=lambda result: result['us']) for results in zip(*rounds)]

    def machine(self):
        targets = json.loads((self.build / 'meson-info/intro-targets.json').read_bytes())
        how = next(each for each in targets if each['name'] == 'tess-bench')['target_sources'][0]
        compiler = run(*how['compiler'], '--version').splitlines()[0]
        level = next((word for word in how['parameters'] if word.startswith('-O')), '-O0')
        processors = Path('/proc/cpuinfo')
        model = processors.exists() and re.search(r'model name\s*: (.*)', processors.read_text())
        return (f'Measured on {os.cpu_count()} cores ({model[1] if model else platform.machine()}) '
                f'under {platform.system()}, built with `{level}` by `{compiler}`.')


def figure(value, digits=3):
    """Rounds to so many significant digits, and uses no exponent."""
    if not value:
        return '0'
    rounded = float(f'{value:.{digits}g}')
    return f'{rounded:,.{max(0, digits - 1 - math.floor(math.log10(rounded)))}f}'


def table(heads, rows):
    """Integers are written whole, and other numbers rounded."""
    def cell(value):
        if isinstance(value, int):
            return f'{value:,}'
        return figure(value) if isinstance(value, float) else value

    lines = ['| ' + ' | '.join(map(cell, row)) + ' |' for row in [heads, *rows]]
    return '\n'.join([lines[0], '|---' * len(heads) + '|', *lines[1:]])


def write_map(path, side, marks):
    """Writes a square map in the Moving AI format, from a byte for each tile."""
    rows = [marks[y * side:(y + 1) * side] for y in range(side)]
    head = f'type octile\nheight {side}\nwidth {side}\nmap'.encode()
    path.write_bytes(b'\n'.join([head, *rows, b'']))
    return path
