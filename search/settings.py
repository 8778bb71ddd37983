"""The user's settings file, and the folders where grepglass keeps its own files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from grepglass.search.decoding import open_text
from grepglass.search.errors import ErrorKind, GrepglassError

FORMAT_VERSION = 2
_KEYS_OF_VERSION_1 = {
    "theme": str,
    "embedding_model": str,
    "default_provider": str,
    "providers": dict,
}
_KEYS_ADDED_IN_VERSION_2 = {"agents": list, "split": int, "wrap": bool, "keys": dict}
_APP = "grepglass"
_TYPE_NAMES = {str: "text", int: "a whole number", bool: "true or false", dict: "a table"}


@dataclass(frozen=True, slots=True)
class Provider:
    """An OpenAI-compatible endpoint. Its key stays in the environment."""

    name: str
    base_url: str
    model: str | None = None
    api_key_env: str | None = None
    reasoning_effort: str | None = None
    timeout: int = 120
    api: str | None = None
    context_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Settings:
    """The contents of the settings file."""

    theme: str | None = None
    embedding_model: str | None = None
    default_provider: str | None = None
    providers: Mapping[str, Provider] = field(default_factory=dict)
    agents: Sequence[str] = ()
    """The profiles that the app's Compare pane keeps. With none named, it shows them all."""
    split: int = 50
    """The percentage of the app's width that the panes get, beside the viewer."""
    wrap: bool = True
    """Whether the app's viewer wraps long lines."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The user's own keys, by the name of the app's command."""


def config_folder() -> Path:
    return platformdirs.user_config_path(_APP)


def cache_folder() -> Path:
    return platformdirs.user_cache_path(_APP)


def data_folder() -> Path:
    return platformdirs.user_data_path(_APP)


def settings_file() -> Path:
    return config_folder() / "settings.toml"


def settings_error(problem: str) -> GrepglassError:
    return GrepglassError(ErrorKind.SETTINGS, f"{settings_file()}: {problem}")


def load_settings() -> Settings:
    """Read the settings file. With none, every setting has its default."""
    path = settings_file()
    if not os.path.exists(path):
        return Settings()
    table = read_toml(path, ErrorKind.SETTINGS, FORMAT_VERSION)
    try:
        check_keys(table, _KEYS_OF_VERSION_1 | _KEYS_ADDED_IN_VERSION_2)
        keys = table.get("keys", {})
        check_keys(keys, dict.fromkeys(keys, str), "keys.")
        if not all(isinstance(name, str) for name in table.get("agents", ())):
            raise ValueError("'agents' must be a list of profile names")
        providers = table.pop("providers", {})
        check_keys(providers, dict.fromkeys(providers, dict), "providers.")
        return Settings(**table, providers={n: _provider(n, t) for n, t in providers.items()})
    except ValueError as problem:
        raise settings_error(str(problem)) from None


def save_setting(name: str, value: str | int | bool | list[str]) -> None:
    """Change one setting, keeping the user's comments. A damaged file is left as it is."""
    import tomlkit

    load_settings()
    path = settings_file()
    try:
        document = tomlkit.parse(_read_text(path) if path.exists() else "")
        if name in _KEYS_ADDED_IN_VERSION_2:
            document["version"] = FORMAT_VERSION
        else:
            document.setdefault("version", 1)  # An older release can still read such a file.
        document[name] = value
        write_atomically(path, tomlkit.dumps(document), private=not path.exists())
    except OSError as error:
        message = f"{path}: could not save the setting: {error.strerror}"
        raise GrepglassError(ErrorKind.SETTINGS, message) from None


def make_private_folder(folder: Path) -> None:
    """Make one of our own folders, and close it to other users even if it was there already."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)


def write_atomically(path: Path, text: str, *, private: bool = False) -> None:
    """Replace `path` whole or not at all, so that a full disk loses nothing.

    A private file and its folder are for this user alone. Any other file keeps its mode.
    """
    if private:
        make_private_folder(path.parent)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        unfinished.touch(0o600 if private else 0o666, exist_ok=False)
        if path.exists() and not private:
            unfinished.chmod(path.stat().st_mode)
        unfinished.write_text(text, encoding="utf-8", errors="replace", newline="")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read_toml(path: Path, kind: ErrorKind, newest_version: int) -> dict[str, Any]:
    """Read one of our versioned TOML formats. The `version` key defaults to 1, and is removed."""
    import tomllib

    try:
        table = tomllib.loads(_read_text(path))
    except OSError as error:
        raise GrepglassError(kind, f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise GrepglassError(kind, f"{path}: not valid TOML: {error}") from None
    version = table.pop("version", 1)
    if type(version) is not int or not 1 <= version <= newest_version:
        message = f"{path}: version is {version!r}; this grepglass reads up to {newest_version}"
        raise GrepglassError(kind, message)
    return table


def check_keys(table: Mapping[str, Any], known: Mapping[str, type], prefix: str = "") -> None:
    """Raise a `ValueError` that names the first unknown or mistyped key."""
    for key, value in table.items():
        if key not in known:
            raise ValueError(f"unknown key '{prefix}{key}'; the keys are {', '.join(known)}")
        if type(value) is not known[key]:
            wanted = _TYPE_NAMES.get(known[key], "a list")
            raise ValueError(f"'{prefix}{key}' must be {wanted}, not {value!r}")


def _provider(name: str, table: dict[str, Any]) -> Provider:
    texts = dict.fromkeys(("base_url", "model", "api_key_env", "reasoning_effort", "api"), str)
    check_keys(table, texts | {"timeout": int, "context_tokens": int}, f"providers.{name}.")
    if "base_url" not in table:
        raise ValueError(f"'providers.{name}' needs a base_url")
    return Provider(name, **table)


def _read_text(path: Path) -> str:
    with path.open("rb") as file, open_text(file) as text:
        return text.read()
