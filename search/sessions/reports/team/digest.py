"""The few facts that a list or a report needs from one session's audit."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from more_itertools import map_reduce, unique_everseen

from grepglass.search.logs.session import Message, Speaker
from grepglass.search.masking import masked_fields, shortened
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.states import Seen
from grepglass.search.sessions.findings.finding import Fault, Finding, FindingKind, Severity
from grepglass.search.sessions.findings.verdict import Verdict
from grepglass.search.sessions.log_paths import main_checkout_of
from grepglass.search.sessions.reports.cards import FindingCard, finding_card
from grepglass.search.sessions.reports.opening import opening_sentences
from grepglass.search.sessions.reports.team.copies import CallMark, marks_of
from grepglass.search.sessions.reports.team.expenses import (
    Drain,
    Expense,
    FileTally,
    SessionExpenses,
)
from grepglass.search.sessions.reports.team.patches import PatchRecall
from grepglass.search.sessions.reports.team.what_if import WhatIf
from grepglass.search.words import one_line

_HIDING_CAUSES = (
    *(Cause.EXCLUDED, Cause.IGNORED, Cause.DOTFILE, Cause.SYMLINK),
    *(Cause.TOO_LARGE, Cause.CAP),
)
_PROMPT_WIDTH = 300
_MOST_KEYWORDS = 300


class ToolUse(NamedTuple):
    """The calls of one kind to one tool."""

    tool: str
    kind: ToolKind
    calls: int
    tokens: int
    carried: int
    verified: int


@dataclass(frozen=True, slots=True)
class WastedCalls:
    fault: Fault | None
    calls: int
    tokens: int
    example: FindingCard


@dataclass(frozen=True, slots=True)
class NeededFile:
    """A file that a rule or a cap hid from a call, with a consequence."""

    path: str
    cause: Cause
    rule: Rule | None
    misled: bool


@dataclass(frozen=True, slots=True)
class LeftBehind:
    """A line that a change left using what it had replaced."""

    place: str
    name: str
    misled: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionDigest:
    """It is masked as it is made, so no report and no cache can hold a secret."""

    id: str
    harness: str
    project: str
    root: str | None
    """The folder that it was replayed on, if there was one."""
    title: str
    branch: str | None
    started: float | None
    verdict: Verdict
    input: int
    """The tokens of all its requests, those of subagents included."""
    requests: int
    peak: int | None
    """The largest input of the main agent. With none, the log states no token counts."""
    tools: tuple[ToolUse, ...]
    wasted: tuple[WastedCalls, ...]
    misled: tuple[FindingCard, ...]
    files: dict[str, FileTally]
    expenses: dict[Drain, dict[str, Expense]]
    needed: tuple[NeededFile, ...]
    left_behind: tuple[LeftBehind, ...]
    is_for_list: bool = False
    """Whether it has the next three fields, which only the app's list of sessions shows."""
    summary: str = ""
    """The sentences that open its review."""
    unseen_uses: int = 0
    """The uses of what it changed that no agent was shown."""
    keywords: str = ""
    """The prompts, patterns and paths, a line each, for a filter to search."""
    marks: tuple[CallMark, ...] = ()
    """One for each call of the log, by which a copy of that call is recognised."""
    copied_calls: int = 0
    """The calls that no figure here includes, since another session has them."""
    recall: PatchRecall | None = None
    """How much of its fix the agent saw, if a patch was given."""
    what_ifs: tuple[WhatIf, ...] = ()

    @property
    def has_tree(self) -> bool:
        return self.root is not None

    @property
    def calls(self) -> int:
        return len(self.marks)

    @property
    def files_changed(self) -> int:
        return sum(tally.edits > 0 for tally in self.files.values())


def digest_of(
    audit: Audit,
    root: str | None = None,
    copied: Collection[int] = (),
    *,
    reveal: bool = False,
    for_list: bool = True,
) -> SessionDigest:
    """`root` is the checkout that was named for it, and `copied` the calls to leave out."""
    session, engine = audit.session, audit.checkout.engine
    calls = [call for call in audit.calls if call.number not in copied]
    findings = [finding for finding in audit.findings if finding.call not in copied]
    wasted = [finding for finding in findings if finding.severity is Severity.WASTED]
    requests = audit.context.inputs_after(max(copied, default=0))
    expenses, card = SessionExpenses(audit, copied), partial(finding_card, audit, reveal=reveal)
    resumed = calls[0].logged.time if copied and calls else None
    digest = SessionDigest(
        id="",
        harness=session.harness,
        project=_project_name(os.path.abspath(root) if root else session.cwd or ""),
        root=None,
        title=one_line(session.title),
        branch=session.branch and one_line(session.branch),
        started=resumed or session.started or session.updated,
        verdict=audit.verdict_on(calls),
        input=sum(requests),
        requests=len(requests),
        peak=audit.context.peak,
        tools=tuple(_tool_uses(audit, calls)),
        wasted=tuple(
            WastedCalls(fault, len(own), sum(each.tokens_lost for each in own), card(own[0]))
            for fault, own in map_reduce(wasted, lambda finding: finding.fault).items()
        ),
        misled=tuple(card(each) for each in findings if each.severity is Severity.MISLED),
        files={one_line(path): tally for path, tally in expenses.files.items()},
        expenses={
            drain: {one_line(subject): expense for subject, expense in own.items()}
            for drain, own in expenses.drains.items()
        },
        needed=tuple(filter(None, map(_needed_file, findings))),
        left_behind=tuple(filter(None, map(_left_behind, findings))),
        copied_calls=len(copied),
    )
    if for_list:
        digest = replace(
            digest,
            is_for_list=True,
            summary=one_line(" ".join(opening_sentences(audit))),
            unseen_uses=sum(place.seen is Seen.NEVER for place in audit.to_check),
            keywords="\n".join(list(unique_everseen(_keywords(audit)))[:_MOST_KEYWORDS]),
        )
    # These fields may look random, but are not secrets and must stay exact.
    return replace(
        digest if reveal else masked_fields(digest),
        id=one_line(session.id),
        root=engine.roots.cwd if engine else None,
        marks=tuple(marks_of(session)),
    )


def _project_name(folder: str) -> str:
    """A project goes by its folder's name, which is the same on each teammate's machine."""
    folder = main_checkout_of(folder.replace("\\", "/")) or folder
    return one_line(os.path.basename(folder.rstrip("/")))


def _tool_uses(audit: Audit, calls: Sequence[AuditedCall]) -> Iterator[ToolUse]:
    for (tool, kind), own in map_reduce(calls, lambda call: (call.logged.tool, call.kind)).items():
        if kind:
            verdict = audit.verdict_on(own)
            carried = sum(audit.context.cost_of(call).carried for call in own)
            yield ToolUse(one_line(tool), kind, len(own), verdict.tokens, carried, verdict.verified)


def _needed_file(finding: Finding) -> NeededFile | None:
    if finding.severity is Severity.NOTE or not finding.path or finding.cause not in _HIDING_CAUSES:
        return None
    misled = finding.severity is Severity.MISLED
    return NeededFile(one_line(finding.path), finding.cause, finding.rule, misled)


def _left_behind(finding: Finding) -> LeftBehind | None:
    if finding.kind is not FindingKind.LEFT_BEHIND or not finding.target:
        return None
    misled = finding.severity is Severity.MISLED
    return LeftBehind(one_line(finding.target), one_line(finding.name), misled)


def _keywords(audit: Audit) -> Iterator[str]:
    for event in audit.events:
        if isinstance(event, AuditedCall) and event.kind:
            yield shortened(event.request.pattern, _PROMPT_WIDTH)
            yield from map(one_line, event.paths)
        elif isinstance(event, Message) and event.speaker is Speaker.USER and not event.subagent:
            yield shortened(event.text, _PROMPT_WIDTH)
