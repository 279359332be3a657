"""HPSv3 (Ma, Wu, Sun and Li, 2025) as a judge whose reply is a logit, so that a run keeps it."""

import importlib
import math
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any

from realitybench.core.errors import InputError, first_line
from realitybench.core.extras import own_environment_command
from realitybench.core.types import Model, Outcome, Request, Response

NAME = "HPSv3"


class Hpsv3(Model):
    identity: Mapping[str, Any] = {"model": NAME}

    def prepare(self) -> None:
        with redirect_stdout(sys.stderr):  # the library prints, which would spoil --json
            self._load()

    def _load(self) -> None:
        try:
            library, self._torch = map(importlib.import_module, ("hpsv3", "torch"))
        except ImportError as error:
            raise InputError(
                f"{NAME} cannot be imported ({first_line(error)}). Take --logits or --judge, or "
                "run this as ~/hpsv3/bin/realitybench after: "
                + own_environment_command("preference", "hpsv3")
            ) from None
        device = "cuda" if self._torch.cuda.is_available() else "cpu"
        try:
            self._model = library.HPSv3RewardInferencer(device=device)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"{NAME} cannot be loaded: {first_line(error)}") from None

    def respond(self, request: Request) -> Response:
        paths = [str(path.resolve()) for path in request.item.images]
        try:
            with self._torch.no_grad():
                rewards = self._model.reward(image_paths=paths, prompts=[request.item.prompt])
        except RuntimeError as error:  # such as running out of memory
            return Response(Outcome.FAILED, detail=first_line(error))
        mu = rewards[0][0].item()  # the second column is its uncertainty
        if not math.isfinite(mu):
            return Response(Outcome.FAILED, detail=f"the logit is {mu}")
        return Response(Outcome.ANSWERED, repr(mu), cost=0.0)
