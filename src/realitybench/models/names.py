"""From a name such as openai/gpt-image-2.6-flare to a Model."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from urllib.parse import urlsplit

from realitybench.core.errors import InputError, in_judge_terms, suggest
from realitybench.core.judges import Judge
from realitybench.core.settings import ModelOptions
from realitybench.core.suite import Suite
from realitybench.core.types import FunctionModel, Model
from realitybench.models.http.keys import checked_url
from realitybench.models.providers import gemini, local
from realitybench.models.providers.fal import Fal
from realitybench.models.providers.openai_chat import Chat, ChatImages
from realitybench.models.providers.openai_images import Images
from realitybench.models.providers.svg import SvgArtist

READER_MAX_TOKENS = 8192  # room for a model that reasons at length

_DRAWING_ROUTES: dict[str, Callable[[str, ModelOptions], Model]] = {
    "images": Images,
    "chat": ChatImages,
    "gemini": gemini.GeminiImages,
}
_ROUTE_BY_HOST = {"openrouter.ai": "chat", gemini.HOST: "gemini", "api.anthropic.com": "svg"}


def choose_model(name: str, suite: Suite, options: ModelOptions) -> Model:
    provider, _, rest = name.partition("/")
    if not rest:
        raise InputError(f"a model is named provider/name, such as openai/{provider}")
    if provider not in _PROVIDERS:
        raise InputError(
            f"there is no provider {provider!r}; {suggest(provider, _PROVIDERS)}. "
            f"Any OpenAI-compatible service is openai/{name} with --base-url"
        )
    if suite.medium == "text":
        options.refuse(f"the {suite.name} suite", "via", "size")
    return _PROVIDERS[provider](name, suite, options)


def choose_reader(name: str, options: ModelOptions) -> Model | None:
    """One that looks and writes, as a judge or a reviewer does. None if the name is of no such."""
    provider, _, rest = name.partition("/")
    options.refuse(name, "via", "size", *(["base_url", "api_key_env"] * (provider == "hf")))
    kind = {"openai": Chat, "hf": local.Transformers}.get(provider)
    return _limited(kind, name, options, READER_MAX_TOKENS) if kind and rest else None


def choose_judge(judge: Judge, suite: Suite, timeout: float) -> Model:
    name, (provider, _, rest) = judge.model, judge.model.partition("/")
    try:
        if provider == "baseline" and rest in suite.judge_baselines:
            judge.refuse(name, "base_url", "api_key_env", "auth_scheme", "params", "max_tokens")
            return FunctionModel({"model": name}, suite.judge_baselines[rest])
        if reader := choose_reader(name, replace(judge, timeout=judge.timeout or timeout)):
            return reader
    except InputError as error:
        raise InputError(f"the judge {name}: {in_judge_terms(error)}") from None
    baselines = ", ".join(f"baseline/{baseline}" for baseline in suite.judge_baselines)
    close = get_close_matches(provider.lower(), {"openai", "hf", "baseline"} - {provider}, n=1)
    if close and rest:
        raise InputError(f"there is no judge provider {provider!r}; did you mean {close[0]!r}?")
    raise InputError(
        f"{name!r} is no judge; take openai/NAME (with --judge-base-url for any compatible "
        f"service), hf/NAME or {baselines}"
    )


def _openai(name: str, suite: Suite, options: ModelOptions) -> Model:
    host = urlsplit(checked_url(options.base_url)).hostname if options.base_url else None
    via = options.via or _ROUTE_BY_HOST.get(host or "", "images")
    if suite.medium == "text" or via == "svg":
        return _writer(Chat, name, suite, options)
    if via not in _DRAWING_ROUTES:
        raise InputError(f"there is no --via {via}; {suggest(via, [*_DRAWING_ROUTES, 'svg'])}")
    options.refuse(f"--via {via} (a text model takes --via svg)", "max_tokens")
    return _DRAWING_ROUTES[via](name, options)


def _fal(name: str, suite: Suite, options: ModelOptions) -> Model:
    if suite.medium == "text":
        raise InputError(f"fal/ models draw, and the {suite.name} suite wants text")
    options.refuse(name, "via", "max_tokens")
    return Fal(name, options)


def _hf(name: str, suite: Suite, options: ModelOptions) -> Model:
    options.refuse(name, "base_url", "api_key_env", *([] if options.via == "svg" else ["via"]))
    draws = suite.medium == "image" and not options.via
    if draws and local.is_diffusers_pipeline(name.partition("/")[2]):
        options.refuse(name, "max_tokens")
        return local.Diffusers(name, options)
    return _writer(local.Transformers, name, suite, options)


def _baseline(name: str, suite: Suite, options: ModelOptions) -> Model:
    options.refuse(name, "base_url", "api_key_env", "via", "size", "params", "max_tokens")
    baseline = name.partition("/")[2]
    if baseline not in suite.baselines:
        hint = suggest(baseline, suite.baselines)
        raise InputError(f"the {suite.name} suite has no baseline {baseline!r}; {hint}")
    return FunctionModel({"model": name}, suite.baselines[baseline])


def _writer(
    kind: Callable[[str, ModelOptions, int], Model], name: str, suite: Suite, options: ModelOptions
) -> Model:
    model = _limited(kind, name, options, suite.max_tokens)
    return model if suite.medium == "text" else SvgArtist(model, options.dimensions)


def _limited(
    kind: Callable[[str, ModelOptions, int], Model], name: str, options: ModelOptions, usual: int
) -> Model:
    for limit in ("max_tokens", "max_completion_tokens", "max_new_tokens"):
        if limit in options.params:
            raise InputError(f"use --max-tokens in place of --param {limit}")
    return kind(name, options, options.max_tokens or usual)


_PROVIDERS = {"openai": _openai, "fal": _fal, "hf": _hf, "baseline": _baseline}
