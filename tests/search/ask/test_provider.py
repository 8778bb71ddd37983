from dataclasses import replace

import pytest

from grepglass.search.ask.provider import choose_endpoint
from grepglass.search.errors import GrepglassError
from grepglass.search.settings import Provider, Settings, load_settings, settings_file

LOCAL = Provider("local", "http://localhost:11434/v1", "small", reasoning_effort="low")
HOSTED = Provider("hosted", "https://me:pw@models.example/v1", "large", api_key_env="HOSTED_KEY")
BOTH = {"local": LOCAL, "hosted": HOSTED}


def only(**changes):
    return Settings(providers={"local": replace(LOCAL, **changes)})


def test_with_no_provider_there_is_no_endpoint_whatever_the_environment_says(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    assert choose_endpoint(Settings()) is None


def test_the_only_provider_is_the_default():
    endpoint = choose_endpoint(only())
    assert (str(endpoint), endpoint.reasoning_effort) == ("small on local", "low")
    assert endpoint.is_loopback


def test_choices_beat_the_settings_and_secrets_are_not_shown(monkeypatch):
    monkeypatch.setenv("HOSTED_KEY", "secret\n")
    settings = Settings(default_provider="local", providers=BOTH)
    assert choose_endpoint(settings).provider == "local"
    endpoint = choose_endpoint(settings, "hosted", "larger", "max")
    assert (endpoint.model, endpoint.reasoning_effort, endpoint.key) == ("larger", "max", "secret")
    assert (endpoint.host, endpoint.is_loopback) == ("models.example", False)
    assert "secret" not in repr(endpoint)


@pytest.mark.parametrize(
    ("settings", "choices", "problem"),
    [
        (Settings(), {"model": "big"}, "needs a provider"),
        (Settings(default_provider="gone"), {}, "no provider 'gone'; none is set up"),
        (Settings(providers=BOTH), {}, "set default_provider"),
        (
            Settings(providers=BOTH),
            {"provider": "hosted"},
            "api_key_env of hosted names is not set",
        ),
        (only(base_url=""), {}, "base_url"),
        (only(base_url="localhost:11434"), {}, "base_url"),
        (only(base_url="http://localhost:port"), {}, "base_url"),
        (only(model=None), {}, "names no model"),
        (only(reasoning_effort="lots"), {}, "reasoning effort is 'lots'"),
        (only(api="rest"), {}, "the api of local is 'rest'; use chat or responses"),
        (only(context_tokens=100), {}, "context_tokens of local must be 2,048 or more"),
        (only(timeout=0), {}, "timeout"),
    ],
)
def test_a_provider_that_cannot_be_used_says_why(settings, choices, problem):
    with pytest.raises(GrepglassError, match=problem):
        choose_endpoint(settings, **choices)


@pytest.mark.parametrize(
    ("lines", "api", "context_tokens"),
    [
        ('base_url = "https://api.openai.com/v1"', "responses", None),
        ('base_url = "https://eu.api.openai.com/v1"', "responses", None),
        ('base_url = "https://api.openai.com/v1"\napi = "chat"', "chat", None),
        ('base_url = "https://api.openai.com.example/v1"', "chat", None),
        ('base_url = "http://localhost:11434/v1"', "chat", 4096),
        ('base_url = "http://localhost:11434/v1"\ncontext_tokens = 32768', "chat", 32768),
    ],
)
def test_the_api_and_the_context_default_by_address(lines, api, context_tokens):
    settings_file().parent.mkdir(parents=True)
    settings_file().write_text(f'version = 1\n[providers.mine]\nmodel = "m"\n{lines}\n')
    endpoint = choose_endpoint(load_settings())
    assert (endpoint.api, endpoint.context_tokens) == (api, context_tokens)
