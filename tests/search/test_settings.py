from dataclasses import replace

import pytest

from grepglass.search import GrepglassError
from grepglass.search.settings import Settings, load_settings, save_setting, settings_file

VERSION_1 = """\
version = 1
theme = "light"  # easier outdoors
embedding_model = "some/model"
default_provider = "local"

[providers.local]
base_url = "http://127.0.0.1:8080/v1"
model = "small"
"""


def write(data):
    settings_file().parent.mkdir(parents=True)
    settings_file().write_bytes(data)


def test_no_file_means_the_defaults():
    assert load_settings() == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens_whole(encoding):
    write(VERSION_1.replace("\n", "\r\n").encode(encoding))
    settings = load_settings()
    assert (settings.theme, settings.embedding_model) == ("light", "some/model")
    assert settings.providers[settings.default_provider].model == "small"


def test_saving_keeps_the_rest_and_the_comments():
    write(VERSION_1.encode())
    save_setting("theme", "dark")
    assert settings_file().read_text() == VERSION_1.replace('"light"', '"dark"')


def test_saving_a_newer_setting_raises_the_version_and_keeps_the_rest():
    write(VERSION_1.encode())
    before = load_settings()
    save_setting("agents", ["codex", "pi"])
    assert load_settings() == replace(before, agents=["codex", "pi"])
    assert settings_file().read_text().startswith("version = 2\n")
    assert "# easier outdoors" in settings_file().read_text()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("theme = ", "not valid TOML"),
        ("them = 'x'", "unknown key 'them'"),
        ("theme = 3", "'theme' must be text"),
        ("version = 3", "version is 3"),
        ("agents = [1]", "'agents' must be a list of profile names"),
        ("[keys]\nwhy = 4", "'keys.why' must be text"),
        ("[providers.x]\nmodel = 'm'", "'providers.x' needs a base_url"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_named_and_never_overwritten(text, named):
    write(text.encode())
    with pytest.raises(GrepglassError, match=named):
        save_setting("theme", "dark")
    assert settings_file().read_text() == text
