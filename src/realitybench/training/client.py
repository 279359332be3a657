"""A client of `realitybench serve`. Copy this file: it needs only Python 3.10's own library."""

import base64
import json
import logging
import os
import struct
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit

log = logging.getLogger(__name__)

PORT = 8470
URL = f"http://127.0.0.1:{PORT}"
TOKEN = "REALITYBENCH_TOKEN"  # the environment variable, on both sides
WAITS = (0.0, 1.0, 4.0)  # in seconds, before each attempt
ANSWERS_AT_ONCE, BYTES_AT_ONCE = 32, 16 * 2**20

Result = dict[str, Any]  # reward, right, scores, unscored
_RULES = {"vvr": "published", "vvr_sound": "sound"}


class Client:
    """It pickles, and is safe across threads."""

    def __init__(self, url: str = URL, token: str | None = None, timeout: float = 720) -> None:
        if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
            raise ValueError(f"a server's address is such as {URL}, and not {url!r}")
        self.url, self._token, self._timeout = url, token, timeout

    def results(
        self, suite: str, truths: Sequence[Any], answers: Any, **options: str
    ) -> list[Result]:
        """An answer is a reply, a file's bytes, a Pillow image, an array or a tensor.

        A reward is None where the fault is the server's, or it cannot be reached. A request that
        it refuses raises ValueError.
        """
        if len(truths) != len(answers):
            raise ValueError(f"there are {len(answers)} answers for {len(truths)} tasks")
        results = [
            result
            for batch in _batches(truths, answers)
            for result in self._post({"data_source": suite, "answers": batch, "options": options})
        ]
        warn_of_unscored([result["unscored"] for result in results])
        return results

    def trl_reward(self, suite: str, **options: str) -> "TrlReward":
        return TrlReward(self, suite, options)

    def multi_score(
        self, device: object, weights: Mapping[str, float], mixed_sources: object = None
    ) -> Callable[..., tuple[dict[str, list[float]], dict[str, Any]]]:
        """In place of Flow-GRPO's function of this name, for the rewards `vvr` and `vvr_sound`."""
        weighted = dict(weights.items())
        if not weighted or weighted.keys() - _RULES.keys():
            raise ValueError(f"the rewards here are vvr and vvr_sound, and not {list(weighted)}")

        def score(
            images: Any,
            prompts: Any,
            metadata: Any,
            ref_images: Any = None,
            only_strict: Any = True,
        ) -> tuple[dict[str, list[float]], dict[str, Any]]:
            found = {"avg": [0.0] * len(metadata)}
            for name, weight in weighted.items():
                results = self.results("shapes", metadata, images, rules=_RULES[name])
                for place, result in enumerate(results):
                    if result["unscored"]:  # Flow-GRPO takes no None
                        raise RuntimeError(f"an image has no reward: {result['unscored']}")
                    found["avg"][place] += weight * result["reward"]
                    for part, value in result["scores"].items():
                        key = name if part == "reward" else f"{name}_{part}"
                        found.setdefault(key, [0.0] * len(results))[place] = value
            return found, {}

        return score

    def _post(self, request: dict[str, Any]) -> list[Result]:
        for wait in WAITS:
            time.sleep(wait)
            try:
                status, body = self._exchange(json.dumps(request).encode())
            except (OSError, HTTPException) as error:
                cause = f"{self.url} does not answer: {error}"
                continue
            if status == 200:
                results: list[Result] = json.loads(body)["results"]
                return results
            cause = f"{self.url} answered {status}: {body.decode(errors='replace')[:500]}"
            if status < 500:
                raise ValueError(cause)
        lost: Result = {"reward": None, "right": None, "scores": {}, "unscored": cause}
        return [dict(lost) for _ in request["answers"]]

    def _exchange(self, body: bytes) -> tuple[int, bytes]:
        """Unlike urllib, this takes the token to no proxy and follows no redirect."""
        url, headers = urlsplit(self.url), {"Content-Type": "application/json"}
        if token := self._token or os.environ.get(TOKEN):
            headers["Authorization"] = f"Bearer {token}"
        kind = HTTPSConnection if url.scheme == "https" else HTTPConnection
        connection = kind(url.netloc, timeout=self._timeout)
        try:
            connection.request("POST", f"{url.path.rstrip('/')}/rewards", body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()


class TrlReward:
    def __init__(self, client: Client, suite: str, options: Mapping[str, str]) -> None:
        self._client, self._suite, self._options = client, suite, options
        self.__name__ = f"realitybench_{suite}"

    def __call__(
        self, prompts: object = None, completions: Sequence[Any] = (), **columns: Any
    ) -> list[float | None]:
        places, truths, replies = own_rows(self._suite, completions, columns)
        results = self._client.results(self._suite, truths, replies, **self._options)
        rewards = {place: result["reward"] for place, result in zip(places, results, strict=True)}
        return [rewards.get(place) for place in range(len(completions))]


def compute_score(
    data_source: str,
    solution_str: str | None = None,
    ground_truth: Any = None,
    extra_info: object = None,
    *,
    solution_image: Any = None,
    url: str = URL,
    if_unscored: float | None = None,
    **ignored: object,
) -> dict[str, float | None]:
    """verl's reward for one sample. A suite's options are those that the server was given."""
    if "rules" in ignored:
        raise ValueError("give the rules to the server: realitybench serve shapes --rules ...")
    answer = solution_str if solution_image is None else solution_image
    (result,) = Client(url).results(data_source, [ground_truth], [answer])
    if result["unscored"]:
        return {"score": if_unscored, "acc": if_unscored}
    return {"score": result["reward"], "acc": float(result["right"])}


def warn_of_unscored(causes: Sequence[str | None]) -> None:
    if found := list(filter(None, causes)):
        log.warning("%d of %d answers get no reward: %s", len(found), len(causes), found[0])


def own_rows(
    suite: str, completions: Sequence[Any], columns: Mapping[str, Any]
) -> tuple[list[int], list[str], list[Any]]:
    """From TRL's call: the places of this suite's rows, their truths, and the replies to them."""
    if (truths := columns.get("ground_truth")) is None:
        raise ValueError("the data set has no column ground_truth; make it with training_rows")
    sources = columns.get("data_source") or [suite] * len(truths)
    if not len(completions) == len(truths) == len(sources):
        raise ValueError(f"there are {len(completions)} completions for {len(truths)} rows")
    places = [n for n, source in enumerate(sources) if source in (suite, f"realitybench/{suite}")]
    return places, [truths[n] for n in places], [_reply(completions[n]) for n in places]


def _reply(completion: Any) -> Any:
    """TRL gives text, or the messages that the policy added to the chat."""
    if not isinstance(completion, list):
        return completion
    said = [m.get("content") for m in completion if m.get("role", "assistant") == "assistant"]
    if not said or not isinstance(said[-1], list):
        return said[-1] if said else None
    return "".join(part["text"] for part in said[-1] if part.get("type") == "text")


def _batches(truths: Sequence[Any], answers: Any) -> Iterator[list[dict[str, str]]]:
    batch: list[dict[str, str]] = []
    size = 0
    for truth, answer in zip(truths, answers, strict=True):
        text = truth if isinstance(truth, str) else json.dumps(truth, default=lambda x: x.tolist())
        entry = {"ground_truth": text}
        if isinstance(answer, str):
            entry["text"] = answer
        elif answer is not None and (file := _file(answer)) is not None:
            entry["image"] = base64.b64encode(file).decode()
        batch.append(entry)
        size += sum(map(len, entry.values()))
        if len(batch) == ANSWERS_AT_ONCE or size > BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _file(image: Any) -> bytes | None:
    """By the image's own methods. None if a pixel is NaN or infinite, which scores 0."""
    if isinstance(image, bytes):
        return image
    if hasattr(image, "save"):  # Pillow's
        image.save(file := BytesIO(), "PNG", compress_level=1)
        return file.getvalue()
    is_tensor = hasattr(image, "detach")
    if image.is_floating_point() if is_tensor else image.dtype.kind == "f":
        if not (abs(image) < float("inf")).all():
            return None
        white = 1 if is_tensor or image.max() <= 2 else 255
        image = (image * (255 // white)).round()
    if is_tensor:
        image = image.detach().clamp(0, 255).byte().cpu().numpy()
    elif image.dtype.name != "uint8":
        if image.max() > 2 * 255:
            raise ValueError("send an image of over 8 bits as a file's bytes")
        image = image.clip(0, 255).astype("uint8")
    return _png(image[:, :, None] if image.ndim == 2 else image)


def _png(array: Any) -> bytes:
    """Lightly compressed: more would take longer than grading."""
    kinds = {1: 0, 3: 2, 4: 6}  # PNG's colour type, by the number of channels
    if array.ndim == 3 and array.shape[2] not in kinds:
        array = array.transpose(1, 2, 0)
    if array.ndim != 3 or array.shape[2] not in kinds:
        raise ValueError("an image must be height × width × 3 numbers, or 3 × height × width")
    height, width, channels = array.shape
    rows = b"".join(b"\0" + row.tobytes() for row in array)
    header = struct.pack(">2I5B", width, height, 8, kinds[channels], 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
