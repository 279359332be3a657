"""How long a generated prompt is to T5, whose tokenizer we cannot ask users to download.

Prompts have a few hundred words, and T5 never joins two. `benchmarks/trainers.py t5` holds this
count against the real tokenizer; run it after any change to the wording.
"""

import re

_TWO = (
    "Anywhere Cyan Exactly a beige bottommost centered cyan equals fewer fills leftmost "
    "numbered rests rightmost sits smallest squares topmost triangles"
)
# Any other word, number or mark is one token.
_TOKENS = dict.fromkeys(_TWO.split(), 2) | {"(no": 3, "furthest": 3, "outnumber": 3, "encloses": 4}


def t5_tokens(prompt: str) -> int:
    """Never too few. It includes the token that ends the text."""
    return 1 + sum(_TOKENS.get(part, 1) for part in re.findall(r"\(no\b|\w+|\S", prompt))
