"""Describes every public function and struct to tests/faults/call.c, which calls them all."""

import re

from headers import items_of, split_list

DECLARATOR = re.compile(r'(.*?)(\w+)(\[.*\])?$')


def declarations(text):
    """Yields (type, name) for `int a, *b`. The type of a function pointer is `callback_fn *`."""
    if pointer := re.search(r'\(\*(\w+)\)', text):
        yield 'callback_fn *', pointer[1]
        return
    base = re.match(r'\s*((?:const )?\w+)', text)[1]
    for declarator in split_list(text.strip()[len(base):]):
        stars, name, _ = DECLARATOR.match(declarator).groups()
        yield f'{base} {stars}'.strip(), name


def parameters(function):
    code = function.code
    return [pair for text in split_list(code[code.index('(') + 1:code.rindex(')')])
            if text != 'void' for pair in declarations(text)]


def gives_status(function):
    return function.code.startswith('TESS_API tess_status_t ')


class Types:
    def __init__(self, headers):
        self.structs = {item.name: item for item in items_of(headers, 'struct')}
        self.opaque = {item.name for item in items_of(headers, 'typedef')
                       if item.code.startswith('typedef struct')} | {'tess_slice_t'}

    def slot(self, owner, kind_of_value, name):
        bare = re.sub(r'^const ', '', kind_of_value)
        target = re.sub(r' ?\*$', '', bare)
        if '*' not in bare:
            kind = 'REAL' if bare in ('float', 'double') else 'VALUE'
        elif target.endswith('_fn'):
            kind = 'CALLBACK'
        elif target in self.opaque or (target == 'void' and name.endswith('context')):
            kind = 'OBJECT'
        elif target == 'char':
            kind = 'TEXT'
        else:
            is_read = bare != kind_of_value and not bare.endswith('**')
            kind = 'INPUT' if is_read else 'OUTPUT'
        is_array = kind in ('INPUT', 'OUTPUT') and target != 'void'
        item_size = f'sizeof({target})' if is_array else 0
        shape = f'&{target}_shape' if target in self.structs and kind != 'OBJECT' else 'NULL'
        return (f'  {{"{name}", "{bare}", SLOT_{kind}, offsetof({owner}, {name}), '
                f'sizeof((({owner} *)0)->{name}), {item_size}, {shape}}},\n')

    def shape(self, name, members, is_sized=False):
        slots = ''.join(self.slot(name, *member) for member in members)
        return (f'static const slot_t {name}_slots[] = {{\n{slots}  {{NULL}}}};\n'
                f'const shape_t {name}_shape = {{{name}_slots, {int(is_sized)}}};\n')


def caller(function, types):
    """A struct of the function's arguments, its shape, and a function that makes the call."""
    name, arguments = function.name, parameters(function)
    members = ''.join(f'  {kind} {argument};\n' for kind, argument in arguments) or '  char none;\n'
    given = ', '.join(f'(({name}_in *)in)->{argument}' for _, argument in arguments)
    call = f'{name}({given});'
    body = f'return {call}' if gives_status(function) else f'{call}\n  return TESS_OK;'
    return (f'typedef struct {{\n{members}}} {name}_in;\n' + types.shape(f'{name}_in', arguments) +
            f'static tess_status_t call_{name}(void *in) {{\n  {body}\n}}\n')


def calls(headers):
    types, functions = Types(headers), items_of(headers, 'function')
    text = '#include "faults/call.h"\n'
    for name, struct in types.structs.items():
        members = [pair for line in struct.body.split(';') if line.strip()
                   for pair in declarations(line)]
        text += types.shape(name, members, struct.is_sized)
    text += ''.join(caller(function, types) for function in functions)
    rows = ''.join(f'  {{"{f.name}", &{f.name}_in_shape, call_{f.name}, {gives_status(f):d}}},\n'
                   for f in functions)
    return (f'{text}const function_t functions[] = {{\n{rows}}};\n'
            f'const uint32_t function_count = {len(functions)};\n')
