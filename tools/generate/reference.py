"""The API reference: one page of HTML, in which each name links to its declaration."""

import html
import re

from headers import COMMENT

STYLE = '''
:root { color-scheme: light dark; }
body { margin: 0; display: flex; font: 16px/1.5 system-ui, sans-serif; }
nav { position: sticky; top: 0; height: 100vh; overflow: auto; flex: 0 0 19em; padding: 0 1em; }
nav a { display: block; margin-left: 1em; font: 13px/1.6 monospace; }
summary { cursor: pointer; }
main { min-width: 0; max-width: 56em; padding: 0 2em 50vh; }
h2 { margin-top: 2em; border-bottom: 1px solid #8886; }
pre { margin: 0; padding: .6em; overflow: auto; background: #8882; font-size: 13px; }
pre i { opacity: .7; }
section { margin: 1.5em 0; }
section p, section ul { margin: .4em 0 0 1.5em; }
a { color: #2f7fd0; text-decoration: none; }
@media (max-width: 50em) { nav { display: none; } }
'''


def link(text, anchors):
    def replace(name):
        return f'<a href="#{anchors[name[0]]}">{name[0]}</a>' if name[0] in anchors else name[0]

    return re.sub(r'\btess/\w+\.h|\w+', replace, html.escape(text, quote=False))


def prose(comment, anchors):
    text = re.sub(r'^ \* ?', '', comment[2:-2].strip(), flags=re.M)
    text = re.sub(r'`([^`]*)`', r'<code>\1</code>', link(text, anchors))
    for paragraph in filter(None, re.split(r'\n\n|\n(?=- )', text)):
        if heading := re.fullmatch(r'---- (.*) ----', paragraph):
            yield f'<h3>{heading[1]}</h3>'
        elif paragraph.startswith('- '):
            yield f'<ul><li>{paragraph[2:]}</li></ul>'
        else:
            yield f'<pre>{paragraph}</pre>' if paragraph.startswith('  ') else f'<p>{paragraph}</p>'


def listing(item, anchors):
    text = item.text
    if item.kind == 'function':
        text = text[len('TESS_API '):].replace('\n' + ' ' * len('TESS_API '), '\n')
    return re.sub(COMMENT, r'<i>\g<0></i>', link(text, anchors), flags=re.S)


def chapter(header, anchors, since):
    yield f'<h2 id="{header.path.name}">tess/{header.path.name}</h2>'
    yield from prose(header.about, anchors)
    for item in header.items:
        if item.kind == 'note':
            yield from prose(item.comment, anchors)
            continue
        yield f'<section id="{item.name}"><pre>{listing(item, anchors)}</pre>'
        yield from prose(item.comment, anchors)
        if since.get(item.name, 1) > 1:
            yield f'<p>Since revision {since[item.name]}.</p>'
        yield '</section>'


def contents(header):
    yield f'<details><summary>{header.path.name}</summary>'
    yield f'<a href="#{header.path.name}">(overview)</a>'
    for item in header.items:
        if item.kind in ('function', 'struct'):
            yield f'<a href="#{item.name}">{item.name}</a>'
    yield '</details>'


def reference(headers, exports):
    headers = [header for header in headers if header.items]
    anchors = {f'tess/{header.path.name}': header.path.name for header in headers}
    anchors.update((name, item.name)
                   for header in headers for item in header.items for name in item.names)
    since = {name: number for number, names in exports.numbered() for name in names}
    return '\n'.join([
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>The tess API</title>',
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style>',
        '<nav><h1>The tess API</h1>', *(line for header in headers for line in contents(header)),
        '</nav><main>', *(line for header in headers for line in chapter(header, anchors, since)),
        '</main></html>\n'])
