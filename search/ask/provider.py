"""Picks the endpoint that a question goes to. Only the settings file can name one."""

import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from grepglass.search.settings import Provider, Settings, settings_error

REASONING_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
CHAT_API, RESPONSES_API = "chat", "responses"

_OPENAI_HOST = "api.openai.com"
_OLLAMA_PORT = 11434
_OLLAMA_CONTEXT_TOKENS = 4096
_LEAST_CONTEXT_TOKENS = 2048


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A provider with every choice made."""

    provider: str
    base_url: str
    model: str
    timeout: float
    reasoning_effort: str | None = None
    key: str | None = field(default=None, repr=False)
    api: str = CHAT_API
    context_tokens: int | None = None
    """The size of the model's context. None means that the server will say when it is full."""

    @property
    def host(self) -> str:
        """The host and its port, without any password that the address holds."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def is_loopback(self) -> bool:
        name = urlsplit(self.base_url).hostname or ""
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return name == "localhost"

    def __str__(self) -> str:
        return f"{self.model} on {self.provider}"


def choose_endpoint(
    settings: Settings,
    provider: str | None = None,
    model: str | None = None,
    reasoning_effort: str | None = None,
) -> Endpoint | None:
    """Choose the named provider, else the default, else the only one, if any is set up."""
    name = provider or settings.default_provider
    if name is None and not settings.providers:
        if model or reasoning_effort:
            raise settings_error(
                "a model or a reasoning effort needs a provider, and none is set up"
            )
        return None
    chosen = _named(settings, name)
    if not _is_web_address(chosen.base_url):
        raise settings_error(
            f"the base_url of {chosen.name} must be like http://localhost:11434/v1"
        )
    if not (model := model or chosen.model):
        raise settings_error(f"{chosen.name} names no model; set one, or pass --model")
    effort = reasoning_effort or chosen.reasoning_effort
    if effort not in (None, *REASONING_EFFORTS):
        raise settings_error(f"reasoning effort is '{effort}'; use {', '.join(REASONING_EFFORTS)}")
    if chosen.timeout < 1:
        raise settings_error(f"the timeout of {chosen.name} must be 1 second or more")
    return Endpoint(
        provider=chosen.name,
        base_url=chosen.base_url,
        model=model,
        timeout=chosen.timeout,
        reasoning_effort=effort,
        key=_key(chosen),
        api=_api(chosen),
        context_tokens=_context_tokens(chosen),
    )


def _api(provider: Provider) -> str:
    """OpenAI's reasoning models take tools only through the Responses API."""
    if provider.api is None:
        is_openai = f".{urlsplit(provider.base_url).hostname}".endswith(f".{_OPENAI_HOST}")
        return RESPONSES_API if is_openai else CHAT_API
    if provider.api not in (CHAT_API, RESPONSES_API):
        choices = f"use {CHAT_API} or {RESPONSES_API}"
        raise settings_error(f"the api of {provider.name} is '{provider.api}'; {choices}")
    return provider.api


def _context_tokens(provider: Provider) -> int | None:
    """Ollama never says that its context is full, so its smallest default is assumed."""
    if provider.context_tokens is None:
        is_ollama = urlsplit(provider.base_url).port == _OLLAMA_PORT
        return _OLLAMA_CONTEXT_TOKENS if is_ollama else None
    if provider.context_tokens < _LEAST_CONTEXT_TOKENS:
        least = f"{_LEAST_CONTEXT_TOKENS:,} or more"
        raise settings_error(f"the context_tokens of {provider.name} must be {least}")
    return provider.context_tokens


def _named(settings: Settings, name: str | None) -> Provider:
    names = ", ".join(settings.providers)
    known = f"the providers are {names}" if names else "none is set up"
    if name is None and len(settings.providers) > 1:
        raise settings_error(f"set default_provider, or pass --provider; {known}")
    if name is None:
        return next(iter(settings.providers.values()))
    if name not in settings.providers:
        raise settings_error(f"there is no provider '{name}'; {known}")
    return settings.providers[name]


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        is_plain = address.isprintable() and " " not in address and parts.port != 0
    except ValueError:
        return False
    return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)


def _key(provider: Provider) -> str | None:
    if (variable := provider.api_key_env) is None:
        return None
    # The variable's name is not repeated: people paste the key itself there.
    if not (key := os.environ.get(variable, "").strip()):
        raise settings_error(f"the variable that api_key_env of {provider.name} names is not set")
    if not (key.isascii() and key.isprintable()):
        raise settings_error(f"the key in {variable} has characters that HTTP cannot carry")
    return key
