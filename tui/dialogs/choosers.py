"""The lists that the user picks from: profiles, backends, shells, themes and queries."""

from collections.abc import Callable
from typing import TypeVar

from textual.dom import DOMNode

from grepglass.search.backends import MATCHERS
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses import Verification, load_profile, profile_names
from grepglass.search.model import Call
from grepglass.search.settings import save_setting
from grepglass.themes.palettes import THEMES
from grepglass.tui.dialogs.dialog import Option, Picker
from grepglass.tui.history import HistoryEntry, recent
from grepglass.tui.jobs import Job
from grepglass.tui.messages import OpenCall

T = TypeVar("T")
OnSwitch = Callable[[Engine], object]

_PROFILE_BACKEND = "the profile's own"
_SHELLS = {
    "bash": "an unmatched glob is passed on as it is; ** is the same as *",
    "zsh": "as on a Mac: an unmatched glob stops the command; ** is recursive",
}


def choose_profile(job: Job, owner: DOMNode, engine: Engine, switch: OnSwitch) -> None:
    def chosen(name: str) -> None:
        job.run(lambda _: engine.using(name, engine.backend), switch)

    def options() -> list[Option[str]]:
        return list(map(_profile_option, profile_names()))

    _pick(owner, Picker("Whose tools to search with", options, engine.profile.name), chosen)


def choose_backend(job: Job, owner: DOMNode, engine: Engine, switch: OnSwitch) -> None:
    def options() -> list[Option[str]]:
        found = [Option(_PROFILE_BACKEND, _PROFILE_BACKEND, "what the agent would use")]
        for name, matcher in MATCHERS.items():
            backend = matcher.describe(None) if matcher.available else None
            detail = f"{backend.name} · {backend.dialect}" if backend else "not installed"
            found.append(Option(name, name, detail))
        return [*found, *(Option(name, f"shell: {name}", how) for name, how in _SHELLS.items())]

    def chosen(name: str) -> None:
        if name in _SHELLS:
            switch(engine.in_shell(name))
        else:
            job.run(lambda _: engine.on_backend(None if name == _PROFILE_BACKEND else name), switch)

    _pick(owner, Picker("Backend", options, engine.backend or _PROFILE_BACKEND), chosen)


def choose_theme(job: Job, owner: DOMNode) -> None:
    def chosen(name: str) -> None:
        owner.app.theme = name
        job.run(lambda _: save_setting("theme", name))

    options = [Option(name, name) for name in THEMES]
    _pick(owner, Picker("Theme", lambda: options, owner.app.theme), chosen)


def choose_query(job: Job, pane: DOMNode, engine: Engine, kind: str) -> None:
    """Offer earlier queries. The chosen one runs under the profile that it was made in."""

    def chosen(query: HistoryEntry) -> None:
        is_same = query.profile == engine.profile.name
        job.run(
            lambda _: engine if is_same else engine.using(query.profile, engine.backend),
            lambda loaded: pane.post_message(OpenCall(loaded, query.call)),
        )

    def options() -> list[Option[HistoryEntry]]:
        return [Option(query, _arguments(query.call), query.profile) for query in recent(kind)]

    _pick(pane, Picker("Earlier queries", options), chosen)


def _arguments(call: Call) -> str:
    return str(call).partition(" ")[2]


def _profile_option(name: str) -> Option[str]:
    try:
        profile = load_profile(name)
    except GrepglassError as error:
        return Option(name, name, error.message)
    evidence = "" if profile.evidence is Verification.OURS else profile.evidence.value
    return Option(
        name, name, " · ".join(filter(None, (profile.version, evidence, profile.summary)))
    )


def _pick(owner: DOMNode, picker: Picker[T], chosen: Callable[[T], object]) -> None:
    def closed(value: T | None) -> None:
        if value is not None:
            chosen(value)

    if len(owner.app.screen_stack) == 1:
        owner.app.push_screen(picker, closed)
