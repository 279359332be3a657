"""Stand-ins for the models that the manual names. Each gets a fixed share of the items right."""

import base64
import hashlib
import io
import json
from functools import cached_property
from random import Random

from PIL import Image

import realitybench
from realitybench.core.io.images import encode_png
from realitybench.core.registry import load_suite
from realitybench.core.training import training_of
from realitybench.core.types import Request
from realitybench.imagegen.facts import NONE
from realitybench.models.attachments import clean_content
from realitybench.photo.briefs import review_briefs
from realitybench.photo.grading.baselines import true_answers
from realitybench.shapes import baselines as drawings
from realitybench.web import baselines as pages
from tests.support.server import Reply, chat, image

SKILL = {"small": 0.55, "large": 0.92, "my-model": 0.8, "other-model": 0.45, "my-checkpoint": 0.8}
FORGETS_TO_DRAW = "step-4000"  # the label of the night on which a checkpoint gets worse
FALSE_PASSES = 0.3  # of the scripted judge
SWATCH = 8, 8  # the size of an imagegen picture


def is_right_picture(picture):
    """An imagegen picture is one colour: its prompt's number, and in blue whether it is right."""
    return picture.getpixel((0, 0))[2] > 128


class ScriptedModels:
    """Answers the calls of a `Server`."""

    def __init__(self):
        self.label = None

    def __call__(self, call):
        if call.method != "POST":
            return Reply("not found", 404)
        model = call.body["model"]
        if "messages" not in call.body:
            return image(self._picture(model, call.prompt))
        if isinstance(call.prompt, str):
            return chat(self._writing(model, call.prompt))
        words, shown = call.prompt[0]["text"], call.prompt[1]["image_url"]["url"]
        content = base64.b64decode(shown.split(",")[1])
        if (picture := Image.open(io.BytesIO(content))).size == SWATCH:
            return chat(self._judgement(words, picture))
        return chat(json.dumps(self._review(model, words, content)))

    def _succeeds(self, model, *what):
        return Random(repr((model, what))).random() < SKILL.get(model, 0.8)

    def _picture(self, model, prompt):
        is_right = self._succeeds(model, prompt)
        if item := self._shapes.get(prompt):
            return (drawings.oracle if is_right else drawings.blank)(Request(item)).image
        number = [item.prompt for item in self._natural].index(prompt)
        blue = (200 if is_right else 50) + len(model)  # so that two models' files differ
        return encode_png(Image.new("RGB", SWATCH, (*divmod(number, 256), blue)))

    def _judgement(self, words, picture):
        red, green, _ = colour = picture.getpixel((0, 0))
        facts = self._natural[256 * red + green].truth
        if not is_right_picture(picture) and Random(str(colour)).random() > FALSE_PASSES:
            return NONE
        return next(fact.answer for fact in facts if words.startswith(fact.question))

    def _writing(self, model, prompt):
        if "SVG" not in prompt[:40]:
            apps = realitybench.items("web", "web:hard")
            return pages.naive(Request(next(app for app in apps if app.prompt == prompt))).text
        item = self._shapes[prompt.split("\n\n")[1]]
        if self.label == FORGETS_TO_DRAW or not self._succeeds(model, item.id):
            return '<svg viewBox="0 0 512 512"/>'
        return training_of(load_suite("shapes")).oracle(item)

    def _review(self, model, words, content):
        if not (item := self._photos.get(hashlib.sha256(content).digest())):
            return {"adequate": True}
        reply = true_answers(item)
        if words != item.prompt:  # `review` also asks what is wrong, and for the newer keys
            keys = review_briefs()[item.truth.environment].keys
            guesses = {name: key.placeholder for name, key in keys.items()}
            return guesses | reply | {"problems": list(item.truth.known_problems())}
        if not self._succeeds(model, item.id, "readings"):
            reply = {"adequate": reply["adequate"]}
        if not (self._succeeds(model, item.id) or Random(item.id).random() < 0.3):
            reply["adequate"] = not reply["adequate"]
        return reply

    @cached_property
    def _photos(self):
        items = (
            i for data in ("photo:sample", "photo:field") for i in realitybench.items("photo", data)
        )
        return {hashlib.sha256(clean_content(item.images[0])).digest(): item for item in items}

    @cached_property
    def _shapes(self):
        return {item.prompt: item for item in realitybench.items("shapes")}

    @cached_property
    def _natural(self):
        return realitybench.items("imagegen", "imagegen:hard")
