"""What the tour shows and says. Every number in a caption comes from the engine as it is shown."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.explain import compare
from grepglass.search.harnesses import Values
from grepglass.search.model import Reply, Row, Unit
from grepglass.search.pipeline import Role, ToolKind
from grepglass.search.sessions import (
    Audit,
    Finding,
    FindingKind,
    SessionDigester,
    TeamReport,
    find_sessions,
)
from grepglass.search.words import compact_number
from grepglass.tui.demo.sessions import NEW_HELPER, OLD_HELPER
from grepglass.tui.panes.sessions.views.view import InSearchPane

_QUESTION = "share an amount out by price"
_COMPARED = "refund"


class SessionScene(Enum):
    """A fixed place in the Sessions tab."""

    REVIEW = auto()
    REPORT = auto()


class MapScene(NamedTuple):
    """The session, played on the map of its files."""

    ends_on: str
    """The file to select when it has played."""


class RequestScene(NamedTuple):
    """A request typed into a tab, on the files as the session left them."""

    tab: str
    kind: ToolKind
    values: Values


Scene = MapScene | SessionScene | InSearchPane | RequestScene


class TourStep(NamedTuple):
    title: str
    caption: str
    """Words between backticks are picked out. It must fit on two lines of 80 columns."""
    scene: Scene


@dataclass(frozen=True)
class Story:
    """The facts of the toured session. Asking for one belongs in a worker."""

    audit: Audit
    home: Path
    cancel: CancelToken

    @cached_property
    def finding(self) -> Finding:
        """The use that the rename left behind."""
        if not (top := self.audit.top) or top.kind is not FindingKind.LEFT_BEHIND:
            message = "The sample no longer shows a use left behind. Were its files changed?"
            raise GrepglassError(ErrorKind.MISSING, message)
        return top

    @property
    def missed(self) -> Row:
        assert self.finding.path
        return Row(self.finding.path, self.finding.line)

    @cached_property
    def cut_reply(self) -> Reply:
        """The reply to the search that missed it."""
        return self.audit.open_call(self.audit.call_of(self.finding), self.cancel).reply

    def team_report(self) -> TeamReport:
        """This audits every session that is not cached yet, which takes a few seconds."""
        digester, sessions = SessionDigester(), find_sessions(self.home)
        digested = [(each, digester.digest(each, self.cancel)) for each in sessions]
        return digester.report(digested, cancel=self.cancel)


def _map(story: Story) -> TourStep:
    reply = story.cut_reply
    return TourStep(
        "An agent renames a function",
        "The map fills in as it reads. Its search for the old name is cut at "
        f"`{reply.shown}` of `{reply.total}` matches, and `◆` marks what it never saw.",
        MapScene(story.missed.path),
    )


def _review(story: Story) -> TourStep:
    change = next(each for each in story.audit.changes if each.change.name == story.finding.name)
    return TourStep(
        "The review shows what it never saw",
        f"It saw `{change.uses_seen}` of the `{change.uses}` uses. "
        f"`{story.finding.target}` still calls the old name, and will fail tonight.",
        SessionScene.REVIEW,
    )


def _grep(story: Story) -> TourStep:
    return TourStep(
        "Grep shows the line and the rule",
        "The agent got what is above the line. Its own `head -20` hid the "
        f"`{story.cut_reply.hidden_count}` matches below it, and nothing told it so.",
        InSearchPane(story.audit.call_of(story.finding), story.missed),
    )


def _semantic(story: Story) -> TourStep:
    return TourStep(
        "Semantic finds a helper written twice",
        f"The agent grepped for a helper, found none, and wrote `{NEW_HELPER}`. "
        f"Ask in plain words, and there is `{OLD_HELPER}`, which it never saw.",
        RequestScene("semantic", ToolKind.SEARCH, {Role.PATTERN: _QUESTION}),
    )


def _compare(story: Story) -> TourStep:
    engine, values = story.audit.engine_at(None, story.cancel), {Role.PATTERN: _COMPARED}
    entries = compare(engine, ToolKind.GREP, values, cancel=story.cancel)
    replies = [entry.reply for entry in entries if entry.reply and not entry.reply.error]
    lines = [reply.shown for reply in replies if reply.unit is Unit.LINE]
    return TourStep(
        "Each agent misses something different",
        f"Here is one search for `{_COMPARED}`, as each agent would make it. "
        f"On the same files, one gets `{min(lines)}` lines and another `{max(lines)}`.",
        RequestScene("compare", ToolKind.GREP, values),
    )


def _report(story: Story) -> TourStep:
    report = story.team_report()
    saving = sum(suggestion.saving for suggestion in report.suggestions)
    return TourStep(
        "The team's report says what to change",
        f"Across `{report.sessions}` sessions, models were sent `{compact_number(report.input)}` "
        f"tokens. Its advice would have saved about `{compact_number(saving)}` of them.",
        SessionScene.REPORT,
    )


STEPS: tuple[Callable[[Story], TourStep], ...] = (
    _map,
    _review,
    _grep,
    _semantic,
    _compare,
    _report,
)
