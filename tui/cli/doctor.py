"""`grepglass doctor`: what this machine has, and what that means for the answers."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from grepglass.search import Engine, GrepglassError
from grepglass.search.backends import (
    MATCHERS,
    RIPGREP,
    first_available,
    landlock_version,
    why_unavailable,
)
from grepglass.search.harnesses import custom_names, load_profile, profiles_folder
from grepglass.search.scope import Roots, ancestors
from grepglass.search.settings import cache_folder, data_folder, load_settings, settings_file
from grepglass.search.temporary import TemporaryFolder
from grepglass.tui.cli import options
from grepglass.tui.cli.output import say, say_json

_OLDEST_RIPGREP = 13


class Check(NamedTuple):
    """One line of the report."""

    name: str
    state: str
    """`ok`; `note` for something optional that is missing; `error` for something broken."""
    detail: str


@click.command("doctor", short_help="Check the backends, sandbox, settings and model.")
@options.root_option
@options.json_option
def command(roots: tuple[str, ...], as_json: bool) -> int:
    """Check the backends, the sandbox, the roots, the settings and the model."""
    checks = [*_backends(), _sandbox(), _roots(roots), *_settings(), *_profiles(), *_folders()]
    if as_json:
        say_json({"checks": [check._asdict() for check in checks]})
    else:
        for name, state, detail in checks:
            say(f"{state:<6} {name:<10} {detail}")
    return 2 if any(check.state == "error" for check in checks) else 0


def _backends() -> Iterator[Check]:
    for name, matcher in MATCHERS.items():
        if not matcher.available:
            yield Check(name, "note", why_unavailable(matcher))
            continue
        backend, major = matcher.describe(), matcher.version().partition(".")[0]
        detail = f"{backend}, {backend.dialect}"
        if matcher is first_available():
            detail += " (in use)"
        if matcher is RIPGREP and major.isdigit() and int(major) < _OLDEST_RIPGREP:
            yield Check(name, "error", f"{detail}; grepglass needs {_OLDEST_RIPGREP} or later")
        elif problem := _trial_search(name):
            yield Check(name, "error", f"{detail}; a trial search failed: {problem}")
        else:
            yield Check(name, "ok", detail)


def _trial_search(backend: str) -> str | None:
    """Search a folder of our own, as any call would, and say what went wrong if anything did."""
    try:
        with TemporaryFolder() as folder:
            path = Path(folder.path, "sample")
            path.write_text("one\nwanted\n")
            engine = Engine(Roots([folder.path], trusted=True), backend=backend)
            reply = engine.grep("wanted", path=path.name)
    except OSError as error:
        return f"its folder could not be written: {error.strerror}"
    if reply.error:
        return " ".join(reply.error.message.split())
    return None if [row.line for row in reply.results] == [2] else "it missed the one match"


def _sandbox() -> Check:
    if version := landlock_version():
        detail = f"Landlock is on (ABI {version}): child processes can read only the roots"
        return Check("sandbox", "ok", detail)
    reason = "this kernel has none" if sys.platform == "linux" else "it needs Linux"
    return Check("sandbox", "note", f"Landlock is off ({reason}); the allow-lists still apply")


def _roots(given: tuple[str, ...]) -> Check:
    try:
        roots = Roots(given)
    except GrepglassError as error:
        return Check("roots", "error", error.message)
    roots.close()
    limited = " (within ALLOWED_ROOTS)" if os.environ.get("ALLOWED_ROOTS") else ""
    return Check("roots", "ok", ", ".join(roots.given) + limited)


def _settings() -> Iterator[Check]:
    from grepglass.search.semantic import Embedder, can_embed

    try:
        settings = load_settings()
    except GrepglassError as error:
        yield Check("settings", "error", error.message)
        return
    path = settings_file()
    yield Check("settings", "ok", f"{path}{'' if path.exists() else ' (none yet)'}")
    providers = ", ".join(settings.providers)
    yield Check("providers", "ok" if providers else "note", providers or "none; Ask cites passages")
    try:
        embedder = Embedder(settings.embedding_model)
        embedder.embed_query("")
        yield Check("model", "ok", embedder.name)
    except GrepglassError as error:
        advice = "; keywords answer until `grepglass index`" if can_embed() else ""
        yield Check("model", "note", error.message + advice)


def _profiles() -> Iterator[Check]:
    for name in custom_names():
        try:
            yield Check("profile", "ok", f"{load_profile(name).name} in {profiles_folder()}")
        except GrepglassError as error:
            yield Check("profile", "error", error.message)


def _folders() -> Iterator[Check]:
    for name, folder in (("cache", str(cache_folder())), ("data", str(data_folder()))):
        nearest = next(path for path in (folder, *ancestors(folder)) if os.path.exists(path))
        if os.path.isdir(nearest) and os.access(nearest, os.W_OK):
            yield Check(name, "ok", folder)
        else:
            yield Check(name, "note", f"{folder} cannot be written to, so nothing is kept there")
