"""From a name such as openai/gpt-image-2.6-flare to a Model."""

import logging
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from urllib.parse import urlsplit

from realitybench.core.errors import InputError, Unsuited, in_judge_terms, suggest
from realitybench.core.judges import Judge
from realitybench.core.settings import OF_A_SERVICE, OF_A_WRITER, ModelOptions
from realitybench.core.suite import Suite
from realitybench.core.types import FunctionModel, Model
from realitybench.models.http import services
from realitybench.models.http.keys import checked_url
from realitybench.models.programs.program import CommandLine, Program
from realitybench.models.providers import local
from realitybench.models.providers.anthropic import Claude
from realitybench.models.providers.chat_images import ChatImages
from realitybench.models.providers.fal import Fal
from realitybench.models.providers.gemini import GeminiImages
from realitybench.models.providers.ollama import Ollama
from realitybench.models.providers.openai_chat import Chat
from realitybench.models.providers.openai_images import Images
from realitybench.models.providers.svg import SvgArtist

log = logging.getLogger(__name__)

READER_MAX_TOKENS = 8192  # room for a model that reasons at length

_SERVICES = {
    "openai": services.OPENAI,
    "anthropic": services.ANTHROPIC,
    "gemini": services.GEMINI,
    "openrouter": services.OPENROUTER,
    "ollama": services.OLLAMA,
}
_DRAWING_ROUTES: dict[str, Callable[[str, ModelOptions, services.Service], Model]] = {
    "images": Images,
    "chat": ChatImages,
    "gemini": lambda name, options, _: GeminiImages(name, options),
}
_USUAL_ROUTE = {"anthropic": "svg", "gemini": "gemini", "openrouter": "chat", "ollama": "svg"}
_IGNORED_BY_ANTHROPIC = {"reasoning_effort", "response_format", "seed"}  # on its compatible route


def choose_model(
    name: str, suite: Suite, options: ModelOptions, command: CommandLine | None = None
) -> Model:
    provider, _, rest = name.partition("/")
    if not rest:
        raise InputError(f"a model is named provider/name, such as openai/{provider}")
    if provider not in (known := [*_PROVIDERS, "cmd"]):
        raise InputError(
            f"there is no provider {provider!r}; {suggest(provider, known)}. "
            f"Any OpenAI-compatible service is openai/{name} with --base-url"
        )
    if suite.medium == "text":
        options.refuse(f"the {suite.name} suite", "via", "size")
    if options.structured and type(suite).schema is Suite.schema:
        log.warning("The %s suite has no schemas, so --structured changes nothing.", suite.name)
        options = replace(options, structured=False)
    if provider == "cmd" and command and command.text.strip():
        return Program(name, suite, options, command)
    if provider == "cmd" or command:
        raise InputError("--command and --model cmd/NAME go together")
    return _PROVIDERS[provider](name, suite, options)


def choose_reader(name: str, options: ModelOptions) -> Model | None:
    """One that looks and writes, as a judge or a reviewer does. None if the name is of no such."""
    provider, _, rest = name.partition("/")
    options.refuse(name, "via", "size")
    is_known = rest and provider in (*_SERVICES, "hf")
    return _language_model(name, options, READER_MAX_TOKENS) if is_known else None


def choose_judge(judge: Judge, suite: Suite, timeout: float) -> Model:
    name, (provider, _, rest) = judge.model, judge.model.partition("/")
    try:
        judge.refuse("a judge", "structured")
        if provider == "baseline" and rest in suite.judge_baselines:
            judge.refuse(name, *OF_A_SERVICE, *OF_A_WRITER, "auth_scheme", "params")
            return FunctionModel({"model": name}, suite.judge_baselines[rest])
        if reader := choose_reader(name, replace(judge, timeout=judge.timeout or timeout)):
            return reader
    except InputError as error:
        raise InputError(f"the judge {name}: {in_judge_terms(error)}") from None
    baselines = ", ".join(f"baseline/{baseline}" for baseline in suite.judge_baselines)
    close = get_close_matches(provider.lower(), {*_SERVICES, "hf", "baseline"} - {provider}, n=1)
    if close and rest:
        raise InputError(f"there is no judge provider {provider!r}; did you mean {close[0]!r}?")
    raise InputError(
        f"{name!r} is no judge; take openai/NAME (with --judge-base-url for any compatible "
        f"service), anthropic/, gemini/, openrouter/, ollama/, hf/NAME or {baselines}"
    )


def _hosted(name: str, suite: Suite, options: ModelOptions) -> Model:
    operator = _operator(name, options)
    if operator == "ollama" and name.startswith("openai/"):  # a port says little about a model
        operator = "openai"
    via = options.via or _USUAL_ROUTE.get(operator, "images")
    if suite.medium == "text" or via == "svg":
        return _writer(name, suite, options)
    if via not in _DRAWING_ROUTES:
        raise InputError(f"there is no --via {via}; {suggest(via, [*_DRAWING_ROUTES, 'svg'])}")
    if name.startswith("anthropic/"):
        raise InputError("anthropic/ models draw only with --via svg")
    if not options.via and via == "images" and (options.max_tokens or options.system):
        flag = "--max-tokens" if options.max_tokens else "--system"
        raise Unsuited(f"{flag} does not apply to --via images (a text model takes --via svg)")
    options.refuse(f"--via {via} (a text model takes --via svg)", "max_tokens", "structured")
    return _DRAWING_ROUTES[via](name, *_addressed(name, options))


def _fal(name: str, suite: Suite, options: ModelOptions) -> Model:
    if suite.medium == "text":
        raise Unsuited(f"fal/ models draw, and the {suite.name} suite wants text")
    options.refuse(name, "via", *OF_A_WRITER)
    return Fal(name, options)


def _hf(name: str, suite: Suite, options: ModelOptions) -> Model:
    options.refuse(name, *OF_A_SERVICE, *([] if options.via == "svg" else ["via"]))
    draws = suite.medium == "image" and not options.via
    if draws and local.is_diffusers_pipeline(name.partition("/")[2]):
        options.refuse(name, *OF_A_WRITER)
        return local.Diffusers(name, options)
    return _writer(name, suite, options)


def _baseline(name: str, suite: Suite, options: ModelOptions) -> Model:
    options.refuse(name, *OF_A_SERVICE, *OF_A_WRITER, "via", "size", "params")
    baseline = name.partition("/")[2]
    if baseline not in suite.baselines:
        hint = suggest(baseline, suite.baselines)
        raise Unsuited(f"the {suite.name} suite has no baseline {baseline!r}; {hint}")
    return FunctionModel({"model": name}, suite.baselines[baseline])


def _writer(name: str, suite: Suite, options: ModelOptions) -> Model:
    model = _language_model(name, options, suite.max_tokens)
    return model if suite.medium == "text" else SvgArtist(model, options.dimensions)


def _language_model(name: str, options: ModelOptions, usual_limit: int) -> Model:
    for field in ("max_tokens", "max_completion_tokens", "max_new_tokens"):
        if field in options.params:
            raise InputError(f"use --max-tokens in place of --param {field}")
    provider, limit = name.partition("/")[0], options.max_tokens or usual_limit
    if provider == "hf":
        if options.send_key is not None and "trust_remote_code" in options.params:
            raise InputError("a file may not set trust_remote_code, which runs a stranger's code")
        return local.Transformers(name, options, limit)
    operator = _operator(name, options)
    if provider == "openai" and operator == "anthropic":
        options.refuse("Anthropic's compatible route (take anthropic/NAME)", "structured")
        for field in sorted(_IGNORED_BY_ANTHROPIC & options.params.keys()):
            log.warning("Anthropic's compatible route ignores %s; take anthropic/NAME.", field)
    kind = Claude if provider == "anthropic" else Ollama if operator == "ollama" else Chat
    options, service = _addressed(name, options)
    return kind(name, options, limit, service)


def _operator(name: str, options: ModelOptions) -> str:
    """The provider whose service it is. openai/ may point at another's address."""
    provider = name.partition("/")[0]
    if provider != "openai" or not options.base_url:
        return provider
    address = urlsplit(checked_url(options.base_url)).netloc.replace("127.0.0.1", "localhost")
    known = {urlsplit(service.url).netloc: short for short, service in _SERVICES.items()}
    return known.get(address.lower().removesuffix(":443"), provider)


def _addressed(name: str, options: ModelOptions) -> tuple[ModelOptions, services.Service]:
    provider = name.partition("/")[0]
    service = _SERVICES[provider]
    url = urlsplit(checked_url(options.base_url or service.url))
    if url.hostname == "fal.run":
        service = service._replace(key_headers=services.FAL.key_headers)
    # Their own clients take an address without its version.
    if provider in ("anthropic", "ollama") and not url.path.endswith("/v1"):
        options = replace(options, base_url=url._replace(path=f"{url.path}/v1").geturl())
    return options, service


_PROVIDERS = {**dict.fromkeys(_SERVICES, _hosted), "fal": _fal, "hf": _hf, "baseline": _baseline}
