"""The manual page of the tess tool, with the commands and options that its --help gives."""

import re
import subprocess
from pathlib import Path


def roff(text):
    return '\\&' + ' '.join(text.split()).replace('\\', '\\e').replace('-', '\\-')


def ask(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def describe(tool, command):
    syntax, about = ask(*tool, command, '--help').split('\n\n', 1)
    usage, *options = re.split(r'\n {2,6}(?=-)', syntax)
    yield f'.SS {roff(usage[len("Usage: "):])}'
    yield '\n.PP\n'.join(roff(paragraph) for paragraph in about.split('\n\n'))
    for option in options:
        flag, effect = re.split(r'\s{2,}', option, maxsplit=1)
        if not flag.endswith('--help'):
            yield f'.TP\n\\fB{roff(flag)}\\fR\n{roff(effect)}'


def manual(template, *tool):
    commands = re.findall(r'^  (\w+) ', ask(*tool, '--help'), re.M)
    text = Path(template).read_text(encoding='utf-8')
    return text.replace('@VERSION@', ask(*tool, '--version').split()[1]).replace(
        '@COMMANDS@', '\n'.join(line for command in commands for line in describe(tool, command)))
