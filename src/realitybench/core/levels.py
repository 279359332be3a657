"""The levels of difficulty that a generator is asked for."""

HIGHEST = 99  # past any suite's, so that a huge range is refused and not spelt out


def read_levels(given: object) -> object:
    """One level, several, or text such as "3-5" or "1,5"."""
    if not isinstance(given, int | str):
        return given
    try:
        spans = [[int(end) for end in part.split("-", 1)] for part in str(given).split(",")]
    except ValueError:
        raise ValueError("give a level, or a range such as 3-5") from None
    return [level for span in spans for level in range(span[0], min(span[-1], HIGHEST) + 1)]
