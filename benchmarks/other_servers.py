"""The photo sample against two servers that we did not write, both on loopback.

    python -m benchmarks.other_servers llama LLAMA_SERVER MODEL.gguf MMPROJ.gguf
    python -m benchmarks.other_servers litellm LITELLM

The first needs llama.cpp and SmolVLM-256M-Instruct as GGUF. The second needs the `litellm` program
of `litellm[proxy]`, in an environment of its own. Each exits with 1 if its claim does not hold.
"""

import json
import math
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from benchmarks.measure import command
from tests.support.server import Server, chat
from tests.support.streams import chat_events, sse

FRAMES = 55


@contextmanager
def serving(words: list[object], ready: str, log: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, words = f"http://127.0.0.1:{port}", [*words, "--host", "127.0.0.1", "--port", port]
    with (
        log.open("wb") as out,
        subprocess.Popen(list(map(str, words)), stdout=out, stderr=out, cwd=log.parent) as process,
    ):
        try:
            while process.poll() is None:
                with suppress(httpx2.HTTPError):
                    if httpx2.get(url + ready, trust_env=False).is_success:
                        break
                time.sleep(1)
            else:
                sys.exit(log.read_text()[-2000:])
            yield url
        finally:
            process.terminate()


def llama(folder: Path, program: str, model: str, projector: str) -> bool:
    words = [program, "-m", model, "--mmproj", projector, "--ctx-size", 8192, "--seed", 1, "-np", 1]
    with serving(words, "/health", folder / "log") as url:
        run = command(
            *("run", "photo", "--model", "openai/smolvlm", "--base-url", f"{url}/v1"),
            *("--structured", "--max-tokens", 1024, "--concurrency", 1, "--out", folder / "run"),
        )
    shown = ("scored", "no_verdict", "truncated", "failed", "f1", "documentation")
    print({name: run.result.get(name) for name in shown}, f"in {run.seconds:.0f} s")
    return (run.result["scored"], run.result["no_verdict"]) == (FRAMES, 0)


def litellm(folder: Path, program: str) -> bool:
    """The proxy prices the usage of our stand-in behind it: 20 fresh, 10 cached and 20 written."""
    behind, reply = Server(), '{"adequate": true}'
    whole = chat(reply, usage=chat_events()[-2]["usage"], role="assistant") | {"model": "m"}
    behind.answer = lambda call: sse(chat_events(reply)) if call.body.get("stream") else whole
    settings = {"model": "openai/gpt-4o", "api_base": behind.url, "api_key": "none"}
    config = {"model_list": [{"model_name": "m", "litellm_params": settings}]}
    (folder / "config.yaml").write_text(json.dumps(config))
    key = f"sk-{secrets.token_hex(24)}"
    os.environ.update(LITELLM_MASTER_KEY=key, LITELLM_LOCAL_MODEL_COST_MAP="True")
    words = [program, "--config", folder / "config.yaml", "--telemetry", False]
    with serving(words, "/health/liveliness", folder / "log") as url:
        asked = httpx2.post(
            f"{url}/v1/chat/completions",
            json={"model": "m", "messages": [{"role": "user", "content": "hello"}]},
            headers={"authorization": f"Bearer {key}"},
            timeout=120,
            trust_env=False,
        )
        stated = FRAMES * float(asked.headers["x-litellm-response-cost"])
        print(f"The proxy states ${stated:.6f} for {FRAMES} calls")
        costs = []
        for name, flags in {"streamed": [], "whole": ["--param", "stream=false"]}.items():
            run = command(
                *("run", "photo", "--model", "openai/m", "--base-url", f"{url}/v1", *flags),
                *("--api-key-env", "LITELLM_MASTER_KEY", "--out", folder / name),
            )
            costs.append(run.result["cost"] or 0)
            print(f"  {name}: {run.result['scored']} scored, ${costs[-1]:.6f}")
    return all(math.isclose(cost, stated) for cost in costs)


if __name__ == "__main__":
    if not (check := {"llama": llama, "litellm": litellm}.get("".join(sys.argv[1:2]))):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        paths = (str(Path(shutil.which(word) or word).absolute()) for word in sys.argv[2:])
        sys.exit(not check(Path(scratch), *paths))
