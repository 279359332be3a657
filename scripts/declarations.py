"""What a class or a function says of itself in its source: docstrings, fields and comments."""

import ast
import inspect
import textwrap
from typing import NamedTuple


class Declared(NamedTuple):
    name: str
    annotation: str
    default: ast.expr | None
    comment: str


def tree_of(thing):
    source = textwrap.dedent(inspect.getsource(thing))
    return ast.parse(source).body[0], source.splitlines()


def fields_of(kind):
    """Its public fields, after those of its bases, each with the comment above or beside it."""
    bases = getattr(kind, "__orig_bases__", kind.__bases__)
    ours = [base for base in bases if base.__module__.startswith("realitybench.")]
    found = {field.name: field for base in ours for field in fields_of(base)}
    tree, lines = tree_of(kind)
    for node in tree.body:
        if isinstance(node, ast.AnnAssign | ast.Assign):
            name = ast.unparse(getattr(node, "target", None) or node.targets[0])
            annotation = ast.unparse(node.annotation) if hasattr(node, "annotation") else ""
            found[name] = Declared(name, annotation, node.value, _comment(node, lines))
    return [f for name, f in found.items() if not name.startswith("_") and name != "model_config"]


def signature(node):
    """Without the types, which would fill the page. A property is its name alone."""
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    if any("property" in ast.unparse(decorator) for decorator in node.decorator_list):
        return node.name
    arguments = [one for one in ast.unparse(node.args).split(", ") if one not in ("self", "cls")]
    return f"{node.name}({', '.join(arguments)})"


def paragraphs(text):
    return [" ".join(paragraph.split()) for paragraph in (text or "").split("\n\n") if paragraph]


def sentence(text):
    return text and text[0].upper() + text[1:] + "." * (not text.endswith((".", '."')))


def _comment(node, lines):
    beside = lines[node.end_lineno - 1].encode()[node.end_col_offset :].decode().strip()
    if beside and not beside.startswith("# type:"):
        return sentence(beside.removeprefix("# "))
    top = node.lineno - 1
    while lines[top - 1].lstrip().startswith("#"):
        top -= 1
    return sentence(" ".join(line.strip()[2:] for line in lines[top : node.lineno - 1]))
