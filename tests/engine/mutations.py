"""Seeded damage to bytes and to JSON, for the tests of the readers."""

import copy

ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2.5,
    10**30,
    1e308,
    "",
    "x\ny",
    "nan",
    "\ud800",
    [],
    [None],
    [[]],
    ["x"],
    {},
    {"x": {}},
]


def damaged_bytes(data, random):
    """`data` with a few bytes changed, dropped or repeated."""
    damaged = bytearray(data)
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(damaged))
        piece = damaged[start : start + random.choice([1, 1, 1, 4])]
        damaged[start : start + len(piece)] = random.choice(
            [random.randbytes(len(piece))] * 4 + [b"", piece * 2]
        )
    return bytes(damaged)


def damaged_document(document, random):
    """`document` with one value removed, replaced by an odd one, or replaced by another of its own."""
    damaged = copy.deepcopy(document)
    places = list(_places(damaged))
    (parent, key), (other_parent, other_key) = random.choice(places), random.choice(places)
    action = random.random()
    if action < 0.15:
        del parent[key]
    else:
        parent[key] = copy.deepcopy(other_parent[other_key] if action < 0.4 else random.choice(ODD_VALUES))
    return damaged


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from _places(node[key])
