"""A linear policy that turns the words of a task into strokes of a brush.

It starts with all weights at zero, so it knows nothing: not which paint "red" means, how many
"3" is, or where "left" lies. Each group of a task is one stroke, with seven choices to make.
"""

import json
from typing import NamedTuple

import numpy as np

from realitybench.shapes.drawing import PAINTS, Figure, draw

SIDE = 192
LEARNING_RATE = 0.12
MOST_WORDS = 1024

# The options of each choice. All fifteen paints are on offer for both objects and background.
CHOICES = {
    "ground": list(PAINTS),
    "paint": list(PAINTS),
    "brush": ["circle", "square", "triangle"],
    "dabs": [1, 2, 3, 4, 5, 6, 7],
    "size": [16, 24, 48],
    "pattern": ["across", "down", "block"],
    "x": [0.14, 0.32, 0.5, 0.68, 0.86],
    "y": [0.14, 0.32, 0.5, 0.68, 0.86],
}
STROKE = [name for name in CHOICES if name != "ground"]


class Decision(NamedTuple):
    choice: str
    words: list[int]  # rows of the weights
    odds: np.ndarray
    taken: int


class Policy:
    def __init__(self):
        self.rows = {}  # of the weights, by word
        self.weights = {name: np.zeros((MOST_WORDS, len(o))) for name, o in CHOICES.items()}
        self._moments = {name: np.zeros((2, *w.shape)) for name, w in self.weights.items()}
        self._steps = 0

    def act(self, row, rng=None):
        """The decisions that make a picture: sampled, or without `rng` the likeliest."""
        task = json.loads(row["visual_spec_json"])
        decisions = self._decide(["ground"], [f"on {task['background']['color']}"], rng)
        for place, group in enumerate(task["objects"]):
            decisions += self._decide(STROKE, words_about(group, place, task), rng)
        return decisions

    def learn(self, drawings, advantages):
        """One step of REINFORCE, with Adam."""
        gradients = {name: np.zeros_like(weights) for name, weights in self.weights.items()}
        for decisions, advantage in zip(drawings, advantages, strict=True):
            for choice, words, odds, taken in decisions:
                gradients[choice][words] += advantage * ((np.arange(len(odds)) == taken) - odds)
        self._steps += 1
        for name, gradient in gradients.items():
            mean, square = self._moments[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            scale = np.sqrt(square / (1 - 0.99**self._steps)) + 0.3
            self.weights[name] += LEARNING_RATE * mean / (1 - 0.9**self._steps) / scale

    def _decide(self, choices, words, rng):
        rows = [self.rows.setdefault(word, len(self.rows)) for word in words]
        decisions = []
        for choice in choices:
            scores = self.weights[choice][rows].sum(axis=0)
            odds = np.exp(scores - scores.max())
            odds /= odds.sum()
            taken = (scores + rng.gumbel(size=len(odds)) if rng else scores).argmax()
            decisions.append(Decision(choice, rows, odds, taken))
        return decisions


def words_about(group, place, task):
    """All that the task says of a group, as bare tokens."""
    count = group.get("count") or f"up to {group['max_count']}"
    words = [group["color"], group["shape"], f"count {count}"]
    words.append(f"group {place} of {len(task['objects'])}")
    layout = group.get("layout", {})
    words += layout.get("regions", [])
    for row, column in layout.get("cells", []):
        words += [f"row {row} of {layout['rows']}", f"column {column} of {layout['cols']}"]
    for relation in task["relations"]:
        words += [
            f"{role} of {relation['type']}" for role, g in relation.items() if g == group["id"]
        ]
    return list(dict.fromkeys(words))


def render(decisions):
    ground, *picked = (CHOICES[decision.choice][decision.taken] for decision in decisions)
    figures = []
    for start in range(0, len(picked), len(STROKE)):
        figures += stroke(*picked[start : start + len(STROKE)])
    return draw(sorted(figures, key=lambda figure: -figure.size), ground, SIDE)


def stroke(paint, brush, dabs, size, pattern, x, y):
    columns = {"across": dabs, "down": 1, "block": int(np.ceil(np.sqrt(dabs)))}[pattern]
    rows, pitch = -(-dabs // columns), size + 8
    left, top = x * SIDE - (columns - 1) * pitch / 2, y * SIDE - (rows - 1) * pitch / 2
    return [
        Figure(paint, brush, left + n % columns * pitch, top + n // columns * pitch, size)
        for n in range(dabs)
    ]
