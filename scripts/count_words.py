"""Count the manual's prose, tables included: python -m scripts.count_words

Code blocks, the targets of links and the pages that come from the source are left out.
"""

import re

from scripts.make_reference import MARK
from tests.support.manual import FENCE, GUIDES, PAGES, text_of

MOST_IN_GUIDES, MOST_IN_ALL = 9_000, 22_000


def words_in(text):
    prose = re.sub(r"\]\([^)]*\)", "", FENCE.sub("", text))
    return sum(any(map(str.isalnum, word)) for word in prose.split())


def counts():
    return {page: words_in(text_of(page)) for page in PAGES if MARK not in text_of(page)}


if __name__ == "__main__":
    found = counts()
    for page, words in found.items():
        print(f"{words:6,}  {page}")
    print(f"{sum(map(found.get, GUIDES)):6,}  in the tutorial and guides, of {MOST_IN_GUIDES:,}")
    print(f"{sum(found.values()):6,}  in all, of {MOST_IN_ALL:,}")
