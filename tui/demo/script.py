"""What the tour shows and says. Each number in a caption comes from a reply, made as it is due."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.explain import compare, why
from grepglass.search.harnesses import DEFAULT, Values, profile_names
from grepglass.search.model import Reply, Row, Unit
from grepglass.search.pipeline import Role, ToolKind
from grepglass.search.sessions import Auditor, Checkout, Finding, FindingKind, load_summary
from grepglass.search.words import counted
from grepglass.tui.demo.sample import Sample
from grepglass.tui.panes.pane import OpenCall

_COMPARED = "refund"


class InTimeline(NamedTuple):
    finding: FindingKind | None = None


class EverSeen(NamedTuple):
    target: str


class InCompare(NamedTuple):
    values: Values


Scene = InTimeline | OpenCall | EverSeen | InCompare


class Step(NamedTuple):
    title: str
    caption: str
    """Words between backticks are picked out."""
    scene: Scene


class _Miss(NamedTuple):
    """A finding, with the logged call and its remedy ready for the panes."""

    finding: Finding
    target: Row
    logged: Reply
    remedied: Reply
    opened: OpenCall
    remedy: OpenCall


class Facts:
    """The sample's audit. Everything here belongs in a worker."""

    def __init__(self, sample: Sample, cancel: CancelToken) -> None:
        self.engine, self.cancel = sample.engine, cancel
        checkout = Checkout(sample.engine, sample.engine.roots.cwd)
        self.auditor = Auditor(load_summary(sample.session), checkout)
        self.audit = self.auditor.finished(cancel)

    def miss(self, kind: FindingKind) -> _Miss:
        finding = next((f for f in self.audit.findings if f.kind is kind), None)
        if not (finding and finding.path and finding.target):
            raise _spoiled(kind)
        opened, engine = self.auditor.open(self.audit.call_of(finding), self.cancel), self.engine
        remedy = why(engine, opened.call, finding.target, opened.reply, self.cancel).remedy
        if not remedy:
            raise _spoiled(kind)
        target, remedied = Row(finding.path, finding.line), engine.call(remedy, cancel=self.cancel)
        return _Miss(
            finding,
            target,
            opened.reply,
            remedied,
            OpenCall(engine, opened.call, opened.reply, opened.caption, target),
            OpenCall(engine, remedy, remedied, "The remedy, run just now.", target),
        )


def _spoiled(kind: FindingKind) -> GrepglassError:
    message = f"The sample no longer shows “{kind.label}”. Were its files changed?"
    return GrepglassError(ErrorKind.MISSING, message)


def _welcome(facts: Facts) -> Step:
    return Step(
        "“That code doesn't exist”",
        "In this sample session, an agent says three times that some code does not exist. It is "
        f"wrong each time. grepglass read the log, {facts.audit.progress} calls, and put `▲` "
        f"under the {len(facts.audit.findings)} that misled it.",
        InTimeline(),
    )


def _capped(miss: _Miss) -> tuple[Step, ...]:
    shown, cut = miss.logged.shown, miss.logged.groups or ()
    paths = [row.path for group in cut for row in group.rows()]
    place = shown + paths.index(miss.target.path) + 1
    title = f"The match was number {place}"
    return (
        Step(
            title,
            "Asked about a migration, the agent listed the folder and said that there is none. "
            f"But the list stopped at `{shown}` of `{miss.logged.total}` files, "
            "and the agent never asked for the rest.",
            InTimeline(miss.finding.kind),
        ),
        Step(
            title,
            f"Here is that call. Above the line are the `{shown}` files that the agent got. "
            f"Below it are the `{len(paths)}` that it did not. "
            f"The migration is number `{place}`.",
            miss.opened,
        ),
        Step(
            title,
            "Each miss comes with a remedy, which grepglass runs before it offers it. "
            f"A narrower pattern finds {counted(miss.remedied.shown, 'file')}, "
            "so nothing is cut, and the migration is above the line.",
            miss.remedy,
        ),
    )


def _ignored(miss: _Miss) -> tuple[Step, ...]:
    hidden = counted(miss.logged.hidden_count or 0, "match", "matches")
    title = "The file was ignored"
    return (
        Step(
            title,
            "Next the agent searched for a class, was told that there were no matches, and "
            "believed it. To a model, a hidden file and a missing file look the same. "
            "Replay can tell them apart.",
            InTimeline(miss.finding.kind),
        ),
        Step(
            title,
            f"Nothing is above the line, and `{hidden}` is below it. The class is generated code, "
            "which this agent's search skips without a word. "
            f"grepglass names the rule that hid it: `{miss.finding.rule}`",
            miss.opened,
        ),
        Step(
            title,
            f"The remedy is to name the folder: with `path={miss.remedy.call.args.get('path')}` "
            f"the same search finds {counted(miss.remedied.shown, 'line')}. "
            "Put that in the agent's instructions, and it need not miss again.",
            miss.remedy,
        ),
    )


def _off_by_one(miss: _Miss) -> tuple[Step, ...]:
    line, asked = miss.target.line, miss.opened.call.args.get("offset")
    title = "The read was off by one"
    return (
        Step(
            title,
            f"Last, grep found the check on line `{line}`, so the agent read the file from "
            f"`offset={asked}`. The check was not in what came back, so the agent decided that "
            "it had been removed.",
            InTimeline(miss.finding.kind),
        ),
        Step(
            title,
            "This agent's grep counts lines from 1, but its read counts from 0. "
            f"The read began at line `{miss.logged.rows[0].line}`. In the file, a bar marks the "
            f"{counted(miss.logged.shown, 'line')} that it got; the check is just above them.",
            miss.opened,
        ),
        Step(
            title,
            f"With `offset={miss.remedy.call.args.get('offset')}` the read begins at line "
            f"`{miss.remedied.rows[0].line}`, and the check is the first thing in it. "
            "In all three cases the tool reported no error.",
            miss.remedy,
        ),
    )


def _ever_seen(facts: Facts) -> Step:
    return Step(
        "Did it ever see this?",
        "In a session of your own, start from the code that the agent missed. Press `F4` and type "
        "its path. grepglass says whether the agent ever saw it, which call came closest, and why "
        "that call missed.",
        EverSeen(facts.miss(FindingKind.FALSE_EMPTY).finding.target or ""),
    )


def _compared(facts: Facts) -> Step:
    values = {Role.PATTERN: _COMPARED}
    agents = [name for name in profile_names() if "." not in name and name != DEFAULT]
    entries = compare(facts.engine, ToolKind.GREP, values, agents, facts.cancel)
    replies = [entry.reply for entry in entries if entry.reply and not entry.reply.error]
    lines = [reply.shown for reply in replies if reply.unit is Unit.LINE]
    return Step(
        "Each agent misses something different",
        f"Here is one search, for `{_COMPARED}`, as {len(replies)} agents would make it. "
        f"On the same files, one gets `{min(lines)}` lines and another `{max(lines)}`. "
        "The grid shows which of them see which file.",
        InCompare(values),
    )


def _part(
    kind: FindingKind, steps: Callable[[_Miss], tuple[Step, ...]], place: int, facts: Facts
) -> Step:
    return steps(facts.miss(kind))[place]


_MISSES = {
    FindingKind.CAPPED: _capped,
    FindingKind.FALSE_EMPTY: _ignored,
    FindingKind.OFF_BY_ONE: _off_by_one,
}
STEPS: tuple[Callable[[Facts], Step], ...] = (
    _welcome,
    *(partial(_part, kind, steps, place) for kind, steps in _MISSES.items() for place in range(3)),
    _ever_seen,
    _compared,
)
