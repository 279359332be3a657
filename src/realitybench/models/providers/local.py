"""Models that run in this process, through Transformers or Diffusers (the `local` extra)."""

import hashlib
import threading
from abc import abstractmethod
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, StopRun, first_line
from realitybench.core.extras import import_extra
from realitybench.core.io.images import encode_png, open_image, upright
from realitybench.core.io.reasoning import MARK_TOKEN, text_response
from realitybench.core.settings import OF_A_SERVICE, ModelOptions
from realitybench.core.types import Model, Outcome, Request, Response

PIPELINE_INDEX, CONFIG = "model_index.json", "config.json"
_SAMPLES, _SAMPLE_BYTES = 1024, 4096  # of each file of weights


def is_diffusers_pipeline(name: str) -> bool:
    return _description(name).name == PIPELINE_INDEX


def _description(name: str) -> Path:
    """The file that says what kind of model it is. The hub's cache keeps it under its commit."""
    from huggingface_hub import hf_hub_download

    if Path(name).is_dir():
        return Path(name, PIPELINE_INDEX if Path(name, PIPELINE_INDEX).is_file() else CONFIG)
    # Asking for both tells a text model from one that cannot be reached.
    for file in (PIPELINE_INDEX, CONFIG):
        try:
            return Path(hf_hub_download(name, file))
        except Exception as error:  # the hub's own errors, and those of its HTTP client
            cause = error
    raise InputError(f"{name!r} is no folder, and no model on Hugging Face: {first_line(cause)}")


class _LocalModel(Model):
    def __init__(self, name: str, options: ModelOptions, **more: object) -> None:
        options.refuse(name, *OF_A_SERVICE, "structured")
        self.source, self.options = name.partition("/")[2], options
        self.identity = options.identity(name, **more, **_weights(self.source))
        self._one_at_a_time = threading.Lock()
        self._pinned: dict[str, str] = {}  # so that the commit that is stored is the one loaded
        if not Path(self.source).is_dir():
            with suppress(InputError):  # a finished run needs no hub, and loading names the cause
                self._pinned = {"revision": _description(self.source).parent.name}
                self.served = f"{self.source}@{self._pinned['revision']}"

    def prepare(self) -> None:
        torch = _extra("torch")
        self.device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        # Half precision is slow on most CPUs.
        self.dtype = torch.float32 if self.device == "cpu" else torch.bfloat16
        try:
            self._load()
        except (OSError, ValueError, ImportError) as error:
            raise InputError(f"{self.source} cannot be loaded: {first_line(error)}") from None

    def respond(self, request: Request) -> Response:
        with self._one_at_a_time:
            try:
                return replace(self._generate(request), cost=0.0, served=self.served)
            except (TypeError, ValueError) as error:  # such as a --param that it does not take
                raise StopRun(f"{self.source}: {first_line(error)}") from None
            except RuntimeError as error:  # such as running out of memory
                return Response(Outcome.FAILED, detail=first_line(error))

    @abstractmethod
    def _load(self) -> None: ...

    @abstractmethod
    def _generate(self, request: Request) -> Response: ...


class Transformers(_LocalModel):
    def __init__(self, name: str, options: ModelOptions, max_tokens: int) -> None:
        super().__init__(name, options, max_tokens=max_tokens)
        self._max_tokens = max_tokens

    def _load(self) -> None:
        library = _extra("transformers")
        config = library.AutoConfig.from_pretrained(self.source, **self._pinned)
        self._sees = type(config) in library.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        reader = library.AutoProcessor if self._sees else library.AutoTokenizer
        model = library.AutoModelForImageTextToText if self._sees else library.AutoModelForCausalLM
        self._reader = reader.from_pretrained(self.source, **self._pinned)
        if not self._reader.chat_template:
            raise InputError("it has no chat template; choose an instruction-tuned model")
        # A --param that the image processor knows, such as do_image_splitting, is meant for it.
        self._params, eye = (
            dict(self.options.params),
            getattr(self._reader, "image_processor", None),
        )
        for name in [name for name in self._params if eye and hasattr(eye, name)]:
            setattr(eye, name, self._params.pop(name))
        loaded = model.from_pretrained(self.source, dtype=self.dtype, **self._pinned)
        self._model = loaded.to(self.device)
        self._context = getattr(config.get_text_config(), "max_position_embeddings", None)

    def _generate(self, request: Request) -> Response:
        if request.item.images and not self._sees:
            raise StopRun(f"{self.source} cannot look at images")
        messages = []
        system = [("system", self.options.system, ())] if self.options.system else []
        for role, said, paths in (*system, *request.messages):
            images = [{"type": "image", "image": upright(open_image(path))} for path in paths]
            content = [*images, {"type": "text", "text": said}] if self._sees else said
            messages.append({"role": role, "content": content})
        inputs = self._reader.apply_chat_template(
            messages,
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self.device)
        read = inputs["input_ids"].shape[1]
        limit = min(self._max_tokens, self._context - read if self._context else self._max_tokens)
        if limit < 1:
            return Response(Outcome.FAILED, detail="the prompt is longer than the model's context")
        written = self._model.generate(**inputs, max_new_tokens=limit, **self._params)[0][read:]
        ends = self._model.generation_config.eos_token_id
        ended = written[-1].item() in (ends if isinstance(ends, list) else [ends])
        # The marks around reasoning may be special tokens, and must stay.
        tokens = getattr(self._reader, "tokenizer", self._reader).added_tokens_decoder
        dropped = {n for n, t in tokens.items() if t.special and not MARK_TOKEN.search(t.content)}
        text = self._reader.decode([n for n in written.tolist() if n not in dropped])
        lowered = {"max_tokens": f"lowered from {self._max_tokens} to {limit}"}
        return replace(
            text_response(text, cut_off=len(written) >= limit and not ended),
            input_tokens=read,
            output_tokens=len(written),
            adjustments=lowered if limit < self._max_tokens else {},
        )


class Diffusers(_LocalModel):
    takes_turns = False

    def _load(self) -> None:
        pipelines = _extra("diffusers").DiffusionPipeline
        self._pipeline = pipelines.from_pretrained(self.source, dtype=self.dtype, **self._pinned)
        self._pipeline.to(self.device).set_progress_bar_config(disable=True)

    def _generate(self, request: Request) -> Response:
        size = self.options.dimensions
        settings = {"width": size[0], "height": size[1]} if size else {}
        result = self._pipeline(prompt=request.item.prompt, **{**settings, **self.options.params})
        if any(getattr(result, "nsfw_content_detected", None) or ()):
            return Response(Outcome.REFUSED, detail="the pipeline's safety checker blocked it")
        return Response(Outcome.ANSWERED, image=encode_png(result.images[0]))


def _weights(source: str) -> dict[str, str]:
    """Training overwrites a checkpoint folder, and its new weights are another model."""
    folder = Path(source)
    if not folder.is_dir():
        return {}
    digest = hashlib.sha256()
    for path in sorted(p for ending in ("safetensors", "bin") for p in folder.rglob(f"*.{ending}")):
        size = path.stat().st_size
        with path.open("rb") as file:
            for part in range(_SAMPLES):  # reading many gigabytes would take too long
                file.seek(size * part // _SAMPLES)
                digest.update(file.read(_SAMPLE_BYTES))
    return {"weights": digest.hexdigest()[:16]}


def _extra(module: str) -> Any:
    return import_extra(module, "local", "an hf/ model")
