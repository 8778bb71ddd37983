"""What the tour shows and says. Every number in a caption comes from the engine as it is shown."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.explain import compare, why
from grepglass.search.harnesses import Values
from grepglass.search.model import Reply, Row, Unit
from grepglass.search.pipeline import Role, ToolKind
from grepglass.search.sessions import Finding, FindingKind
from grepglass.search.words import counted
from grepglass.tui.demo.sample import Sample
from grepglass.tui.panes.pane import OpenCall
from grepglass.tui.panes.sessions.source import SessionSource

_COMPARED = "refund"


class InSession(NamedTuple):
    finding: FindingKind | None = None
    """The finding to show in the timeline. With none, the summary is shown."""


class InSessionList(NamedTuple):
    as_overview: bool = False


class EverSeen(NamedTuple):
    target: str


class InCompare(NamedTuple):
    values: Values


Scene = InSession | InSessionList | OpenCall | EverSeen | InCompare


class TourStep(NamedTuple):
    title: str
    caption: str
    """Words between backticks are picked out, and `{why}` stands for that command's key."""
    scene: Scene


class _TouredMiss(NamedTuple):
    """A finding, with the logged call and its remedy ready for the panes."""

    finding: Finding
    target: Row
    logged: Reply
    remedied: Reply
    opened: OpenCall
    remedy: OpenCall


class SampleAudit:
    """The audit of the toured session. Making one, and every method, belongs in a worker."""

    def __init__(self, sample: Sample, cancel: CancelToken) -> None:
        self.engine, self.cancel = sample.engine, cancel
        # The sample has no commits, so its checkout holds no copy that would need closing.
        self.audit = SessionSource().open(sample.session, ExitStack(), cancel).finished(cancel)

    def miss(self, kind: FindingKind) -> _TouredMiss:
        finding = next((f for f in self.audit.findings if f.kind is kind), None)
        if not (finding and finding.path and finding.target):
            raise _changed_sample_error(kind)
        opened, engine = self.audit.open_call(self.audit.call_of(finding), self.cancel), self.engine
        remedy = why(engine, opened.call, finding.target, opened.reply, self.cancel).remedy
        if not remedy:
            raise _changed_sample_error(kind)
        target, remedied = Row(finding.path, finding.line), engine.call(remedy, cancel=self.cancel)
        return _TouredMiss(
            finding,
            target,
            opened.reply,
            remedied,
            OpenCall(engine, opened.call, opened.reply, opened.caption, target),
            OpenCall(engine, remedy, remedied, "The remedy, run just now.", target),
        )


def _changed_sample_error(kind: FindingKind) -> GrepglassError:
    message = f"The sample no longer shows “{kind.label}”. Were its files changed?"
    return GrepglassError(ErrorKind.MISSING, message)


def _welcome(sample: SampleAudit) -> TourStep:
    verdict = sample.audit.verdict
    return TourStep(
        "“That code doesn't exist”",
        "In this sample session, an agent says three times that some code does not exist. It is "
        f"wrong each time. grepglass replayed its {verdict.searches_and_reads} searches and reads, "
        f"and put `▲` on the {verdict.misled} that misled it.",
        InSession(),
    )


def _capped(miss: _TouredMiss) -> tuple[TourStep, ...]:
    shown, cut = miss.logged.shown, miss.logged.groups or ()
    paths = [row.path for group in cut for row in group.rows()]
    position = shown + paths.index(miss.target.path) + 1
    title = f"The match was number {position}"
    return (
        TourStep(
            title,
            "Asked about a migration, the agent listed the folder and said that there is none. "
            f"But the list stopped at `{shown}` of `{miss.logged.total}` files, "
            "and the agent never asked for the rest.",
            InSession(miss.finding.kind),
        ),
        TourStep(
            title,
            f"Here is that call. Above the line are the `{shown}` files that the agent got. "
            f"Below it are the `{len(paths)}` that it did not. "
            f"The migration is number `{position}`.",
            miss.opened,
        ),
        TourStep(
            title,
            "Each miss comes with a remedy, which grepglass runs before it offers it. "
            f"A narrower pattern finds {counted(miss.remedied.shown, 'file')}, "
            "so nothing is cut, and the migration is above the line.",
            miss.remedy,
        ),
    )


def _ignored(miss: _TouredMiss) -> tuple[TourStep, ...]:
    hidden = counted(miss.logged.hidden_count or 0, "match", "matches")
    title = "The file was ignored"
    return (
        TourStep(
            title,
            "Next the agent searched for a class, was told that there were no matches, and "
            "believed it. To a model, a hidden file and a missing file look the same. "
            "Replay can tell them apart.",
            InSession(miss.finding.kind),
        ),
        TourStep(
            title,
            f"Nothing is above the line, and `{hidden}` is below it. The class is generated code, "
            "which this agent's search skips without a word. "
            f"grepglass names the rule that hid it: `{miss.finding.rule}`",
            miss.opened,
        ),
    )


def _off_by_one(miss: _TouredMiss) -> tuple[TourStep, ...]:
    line, asked = miss.target.line, miss.opened.call.args.get("offset")
    title = "The read was off by one"
    return (
        TourStep(
            title,
            f"Last, grep found the check on line `{line}`, so the agent read the file from "
            f"`offset={asked}`. The check was not in what came back, so the agent decided that "
            "it had been removed.",
            InSession(miss.finding.kind),
        ),
        TourStep(
            title,
            "This agent's grep counts lines from 1, but its read counts from 0. "
            f"The read began at line `{miss.logged.rows[0].line}`. In the file, a bar marks the "
            f"{counted(miss.logged.shown, 'line')} that it got; the check is just above them.",
            miss.opened,
        ),
    )


def _ever_seen(sample: SampleAudit) -> TourStep:
    return TourStep(
        "Did it ever see this?",
        "In a session of your own, start from the code that the agent missed. Press `{why}` "
        "and type its path or its name. grepglass says whether the agent ever saw it, and why the "
        "closest call missed.",
        EverSeen(sample.miss(FindingKind.FALSE_EMPTY).finding.target or ""),
    )


def _compared(sample: SampleAudit) -> TourStep:
    values = {Role.PATTERN: _COMPARED}
    entries = compare(sample.engine, ToolKind.GREP, values, cancel=sample.cancel)
    replies = [entry.reply for entry in entries if entry.reply and not entry.reply.error]
    lines = [reply.shown for reply in replies if reply.unit is Unit.LINE]
    return TourStep(
        "Each agent misses something different",
        f"Here is one search, for `{_COMPARED}`, as {len(replies)} agents would make it. "
        f"On the same files, one gets `{min(lines)}` lines and another `{max(lines)}`. "
        "The grid shows which of them see which file.",
        InCompare(values),
    )


def _session_list(sample: SampleAudit) -> TourStep:
    return TourStep(
        "Which session to open",
        "Being misled is rare, and wasted calls are common. The list audits every session in the "
        "background. `{sort}` sorts it, and typing searches the prompts, patterns and paths.",
        InSessionList(),
    )


def _overview(sample: SampleAudit) -> TourStep:
    return TourStep(
        "What search costs a team",
        "The overview sums the sessions up, and suggests only the changes that their calls "
        "support. `grepglass report --html FILE` writes it as a page to send to your team.",
        InSessionList(as_overview=True),
    )


def _miss_step(
    kind: FindingKind,
    steps_for: Callable[[_TouredMiss], tuple[TourStep, ...]],
    index: int,
    sample: SampleAudit,
) -> TourStep:
    return steps_for(sample.miss(kind))[index]


STEPS: tuple[Callable[[SampleAudit], TourStep], ...] = (
    _welcome,
    *(partial(_miss_step, FindingKind.CAPPED, _capped, index) for index in range(3)),
    *(partial(_miss_step, FindingKind.FALSE_EMPTY, _ignored, index) for index in range(2)),
    *(partial(_miss_step, FindingKind.OFF_BY_ONE, _off_by_one, index) for index in range(2)),
    _ever_seen,
    _compared,
    _session_list,
    _overview,
)
