"""A page is passed on, so it names files without the folders of its author's machine."""

import hashlib
import re

# A folder's name may have spaces. Words after a file's name are the sentence going on.
_FOLDER = r"""(?![^\\/\n]{0,255}\.(?:png|jpe?g|webp|html|csv|jsonl?|toml|py)[\s,;)])
    (?:[^\\/\n"'<>|:*?]|[':](?=\w)){1,255}+ (?<!\s) [\\/]+"""
_FOLDERS = re.compile(
    rf"""(?: (?<!\w) [A-Za-z]: (?:\\+|/(?!/))                    # a drive
           | (?<![\w\\]) \\{{2,}} (?:\?\\+[A-Za-z]:\\+)? (?=[\w.$-]+\\)   # a network share
           | (?<![\w.]) (?:~[\w.-]*|\.\.?) [\\/]+
           | (?<![\w.…)\]}}<>*%]) (?<!:/) (?<!\w-) / (?=[^\s/]) (?!api/|v\d+/) (?={_FOLDER})
        ) (?:{_FOLDER})*""",
    re.VERBOSE,
)
_HOME = re.compile(r"(?<=[\\/])(home|Users)([\\/]+)[\w.-]+(?=$|[\"',;:)]|\.?\s(?![^\\/]*\S[\\/]))")
_METHODS = ("GET ", "POST ", "PUT ", "PATCH ", "DELETE ")


def without_folders(text: str, public: str = "") -> str:
    """A request's path stays, and so does one that `public` shows anyway."""
    if "/" not in text and "\\" not in text:
        return text

    def shown(found: re.Match[str]) -> str:
        before = found.string[max(0, found.start() - 8) : found.start()]
        return found[0] if before.endswith(_METHODS) or found[0] in public else ""

    return _FOLDERS.sub(shown, _HOME.sub(r"\1\2~", text))


def label(text: str) -> str:
    """An id or a tag's value, which must still differ from the others."""
    shown = without_folders(text)
    if shown == text:
        return text
    return f"{shown} ({hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]})"
