"""Put a value of any kind in any place of JSON-like data."""

import copy

from hypothesis import strategies as st

JUNK = st.sampled_from(
    [None, True, 0, -1, 0.5, 1e308, 10**400, "", "x", "\ud800", "\0", [], [[]], ["x"], {"a": {}}]
)


def places(data, path=()):
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield (*path, key)
            yield from places(data[key], (*path, key))


def with_value(data, place, value):
    changed = holder = copy.deepcopy(data)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    return changed


def spoilt(data):
    """A strategy."""
    return st.builds(with_value, st.just(data), st.sampled_from(list(places(data))), JUNK)


def nested(levels):
    return "[" * levels + "]" * levels
