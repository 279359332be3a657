"""Tasks and pictures for the shapes suite."""

import json
from pathlib import Path

from realitybench.core.io.images import encode_png
from realitybench.shapes.drawing import Figure, draw

EXAMPLES = Path(__file__).parents[2] / "examples" / "shapes"
CONFORMANCE = Path(__file__).parents[1] / "shapes" / "conformance"
CASES = [json.loads(line) for line in (CONFORMANCE / "cases.jsonl").read_text().splitlines()]


def group(name="a", colour="red", shape="circle", count=1, **more):
    return {"id": name, "color": colour, "shape": shape, "count": count, **more}


def relation(kind, subject="a", other="b", **more):
    return {"type": kind, "subject": subject, **({"object": other} if other else {}), **more}


def task(*groups, relations=(), **more):
    return {"objects": list(groups or [group()]), "relations": list(relations), **more}


def picture(*figures, **options):
    return draw([Figure(*figure) for figure in figures], **options)


RED_CIRCLE = picture(("red", "circle", 64, 64, 60), side=128)
RED_CIRCLE_PNG = encode_png(RED_CIRCLE)
BLUE_SQUARE_PNG = encode_png(picture(("blue", "square", 64, 64, 60), side=128))


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_tasks(path, count):
    """Tasks t0, t1 and so on, each of which RED_CIRCLE passes."""
    rows = [
        {"id": f"t{n}", "prompt": f"prompt {n}", "task": task(), "difficulty_bin": n % 2}
        for n in range(count)
    ]
    return write_lines(path, rows)
