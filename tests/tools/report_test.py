#!/usr/bin/env python3
"""The report of the benchmarks, in a build: report_test.py BUILD. No time is asserted."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = sys.argv.pop(1)
MAPS = '16room_000 AR0011SR Aftershock brc202d den520d maze512-8-0 random512-10-0'.split()

# The corner at the lower right is cut off.
YARD = 'type octile\nheight 4\nwidth 6\nmap\n......\n.@@@..\n...@.@\n@...@.\n'
TRIPS = [(0, 0, 2, 2), (5, 0, 3, 3), (0, 2, 5, 3), (4, 2, 1, 3), (1, 3, 5, 1)]


class Report(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.page = Path(shutil.copy(ROOT / 'docs/performance.md', self.folder))
        self.before = self.page.read_text(encoding='utf-8')

    def report(self, *arguments):
        return subprocess.run([sys.executable, ROOT / 'bench/report/main.py', '--build', BUILD,
                               '--quick', '--write', '--page', self.page, *arguments],
                              capture_output=True, encoding='utf-8', check=False)

    def assert_rewrote(self, done, *sections):
        """The page has what was printed between those sections' markers, and nothing else new."""
        self.assertEqual(done.returncode, 0, done.stderr)
        printed = dict(re.findall(r'^## (\S+)\n(.*?)(?=^## |\Z)', done.stdout, re.S | re.M))
        self.assertEqual(list(printed), ['machine', *sections])
        expected = self.before
        for name, text in printed.items():
            start = expected.index(f'<!-- {name} -->\n') + len(f'<!-- {name} -->\n')
            expected = expected[:start] + text + expected[expected.index('<!-- end -->', start):]
        self.assertEqual(self.page.read_text(encoding='utf-8'), expected)

    def test_tess_and_the_baseline_agree_on_maps(self):
        queries = [f'0\tyard\t6\t4\t{a}\t{b}\t{c}\t{d}\t0\n' for a, b, c, d in TRIPS * 4]
        for name in MAPS:
            (self.folder / f'{name}.map').write_text(YARD)
            (self.folder / f'{name}.map.scen').write_text(''.join(['version 1\n', *queries[:5]]))
        (self.folder / 'den520d.map.scen').write_text(''.join(['version 1\n', *queries]))
        done = self.report(self.folder, '--only', 'navigation')
        self.assert_rewrote(done, 'navigation')
        self.assertRegex(done.stdout, r'\| `reach` \| [\d.,]+ \| \*\*[\d.,]+×\*\* \|')

    def test_without_maps_it_says_what_is_left_out(self):
        done = self.report('--only', 'crowds,features')
        self.assert_rewrote(done, 'features')
        self.assertRegex(done.stderr, 'Leaving out crowds: .* den520d.map')
        self.assertRegex(done.stdout, r'\| `tile-set` \| 4,096 tiles \| call \| \d')

    def test_a_wrong_request_changes_nothing(self):
        for arguments, cause in ((['--only', 'nothing'], "'nothing' is not a section"),
                                 (['--only', 'crowds'], 'No section is left'),
                                 ([self.folder], 'lacks 16room_000.map')):
            done = self.report(*arguments)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(cause, done.stderr)
            self.assertEqual(self.page.read_text(encoding='utf-8'), self.before)


unittest.main()
