"""Unicode's compatible form of a model's text, in linear time."""

from unicodedata import normalize

_PIECE = 1000  # characters; sorting a run of accents takes time by its square


def compatible(text: str) -> str:
    return "".join(normalize("NFKC", text[at : at + _PIECE]) for at in range(0, len(text), _PIECE))
