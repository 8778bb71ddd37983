"""The few facts that a list or a report needs from one session's audit."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from more_itertools import unique_everseen

from grepglass.search.logs.session import Message, Speaker
from grepglass.search.masking import masked_fields, shortened
from grepglass.search.model import Cause, Rule, estimate_tokens
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.file_roles import FileRole, role_of
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.finding import Fault, Finding, Severity
from grepglass.search.sessions.findings.verdict import Verdict, waste_by_fault
from grepglass.search.sessions.reports.cards import FindingCard, finding_card
from grepglass.search.sessions.reports.team.patches import PatchRecall
from grepglass.search.words import printable

_HIDING_CAUSES = (Cause.EXCLUDED, Cause.IGNORED, Cause.DOTFILE, Cause.SYMLINK, Cause.TOO_LARGE)
_WORKTREE = re.compile(r"/(?:\.claude/worktrees|\.worktrees)/.*")
_PROMPT_WIDTH = 300
_MOST_KEYWORD_CHARACTERS = 20_000


@dataclass(frozen=True, slots=True)
class ToolUse:
    """The calls of one kind to one tool. Tokens are estimates, here and below."""

    tool: str
    kind: ToolKind
    calls: int
    tokens: int
    verified: int


@dataclass(frozen=True, slots=True)
class WastedCalls:
    fault: Fault
    calls: int
    tokens: int
    example: FindingCard


@dataclass(slots=True)
class FileUse:
    """What one file cost. The uses of several sessions can be added up."""

    reads: int = 0
    tokens: int = 0
    repeats: int = 0
    """Reads of which every line had been shown to the same agent before, unchanged."""
    cut: int = 0
    """Reads that the harness cut short or refused, though the agent asked for the whole file."""
    whole_reads: int = 0
    """Reads that asked for the whole file."""
    whole_tokens: int = 0
    noise_calls: int = 0
    """For a generated file, the searches that printed its lines."""
    noise_tokens: int = 0


@dataclass(frozen=True, slots=True)
class NeededFile:
    """A file that a rule hid from a call which misled the agent or was wasted."""

    path: str
    cause: Cause
    rule: Rule | None
    severity: Severity


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionDigest:
    """It is masked as it is made, so no report and no cache can hold a secret."""

    id: str
    harness: str
    project: str
    title: str
    branch: str | None
    started: float | None
    has_tree: bool
    verdict: Verdict
    tools: tuple[ToolUse, ...]
    wasted: tuple[WastedCalls, ...]
    misled: tuple[FindingCard, ...]
    files: dict[str, FileUse]
    needed: tuple[NeededFile, ...]
    keywords: str
    """The prompts, patterns and paths, a line each, for a filter to search."""
    recall: PatchRecall | None = None
    """How much of its fix the agent saw, if a patch was given."""


def digest_of(audit: Audit, root: str | None = None, *, reveal: bool = False) -> SessionDigest:
    """`root` is the checkout that was named for the session, if one was."""
    session = audit.session
    card = partial(finding_card, audit, reveal=reveal)
    digest = SessionDigest(
        id=session.id,
        harness=session.harness,
        project=_project_name(os.path.abspath(root) if root else session.cwd or ""),
        title=printable(session.title),
        branch=session.branch and printable(session.branch),
        started=session.started or session.updated,
        has_tree=audit.has_tree,
        verdict=audit.verdict,
        tools=tuple(_tool_uses(audit)),
        wasted=tuple(
            WastedCalls(each.fault, each.calls, each.tokens, card(each.findings[0]))
            for each in waste_by_fault(audit.findings)
        ),
        misled=tuple(
            card(finding) for finding in audit.findings if finding.severity is Severity.MISLED
        ),
        files=_file_uses(audit),
        needed=tuple(filter(None, map(_needed_file, audit.findings))),
        keywords=printable("\n".join(unique_everseen(_keywords(audit))))[:_MOST_KEYWORD_CHARACTERS],
    )
    return replace(digest if reveal else masked_fields(digest), id=printable(session.id))


def _project_name(folder: str) -> str:
    """A project goes by its folder's name, which is the same on each teammate's machine."""
    folder = _WORKTREE.sub("", folder.replace("\\", "/"))
    return printable(os.path.basename(folder.rstrip("/")))


def _tool_uses(audit: Audit) -> Iterator[ToolUse]:
    groups: dict[tuple[str, ToolKind], list[AuditedCall]] = defaultdict(list)
    for call in audit.calls:
        if call.kind:
            groups[printable(call.logged.tool), call.kind].append(call)
    for (tool, kind), calls in groups.items():
        replays = filter(None, (audit.replays.get(call.number) for call in calls))
        tokens = sum(call.tokens for call in calls)
        yield ToolUse(tool, kind, len(calls), tokens, sum(replay.verified for replay in replays))


def _file_uses(audit: Audit) -> dict[str, FileUse]:
    uses: dict[str, FileUse] = defaultdict(FileUse)
    seen: dict[tuple[str | None, str], set[int]] = defaultdict(set)
    for call in audit.searches_and_reads:
        if call.kind is ToolKind.GREP:
            for generated, tokens in _generated_matches(call).items():
                uses[generated].noise_calls += 1
                uses[generated].noise_tokens += tokens
        elif call.kind is ToolKind.READ and (path := _file_read_by(audit, call)):
            use, known = uses[path], seen[call.logged.subagent, path]
            lines = {hash((row.line, row.text)) for row in call.rows or ()}
            use.reads += 1
            use.tokens += call.tokens
            if lines and lines <= known:
                use.repeats += 1
            known |= lines
            if not call.request.is_limited:
                use.whole_reads += 1
                use.whole_tokens += call.tokens
                if call.says_capped or _was_too_large(audit, call):
                    use.cut += 1
    return {printable(path): use for path, use in uses.items() if not os.path.isabs(path)}


def _file_read_by(audit: Audit, call: AuditedCall) -> str | None:
    """The one file that a read showed, or refused for its size. Any other read gives None."""
    paths = {row.path for row in call.rows or ()}
    if not paths and _was_too_large(audit, call):
        paths = set(map(call.name_of, call.request.paths))
    return paths.pop() if len(paths) == 1 else None


def _was_too_large(audit: Audit, call: AuditedCall) -> bool:
    return any(finding.fault is Fault.READ_TOO_LARGE for finding in audit.findings_of(call))


def _generated_matches(call: AuditedCall) -> Counter[str]:
    """The tokens of matches in generated files that the search did not ask for by name."""
    tokens: Counter[str] = Counter()
    if any(_is_generated(f"{call.name_of(path)}/") for path in call.request.paths):
        return tokens
    for row in call.rows or ():
        tokens[row.path] += estimate_tokens(row.text)
    for path in list(tokens):
        if not tokens[path] or not _is_generated(path) or os.path.basename(path) in call.typed:
            del tokens[path]
    return tokens


def _is_generated(path: str) -> bool:
    return role_of(path, b"") is FileRole.GENERATED


def _needed_file(finding: Finding) -> NeededFile | None:
    if finding.severity is Severity.NOTE or not finding.path or finding.cause not in _HIDING_CAUSES:
        return None
    return NeededFile(printable(finding.path), finding.cause, finding.rule, finding.severity)


def _keywords(audit: Audit) -> Iterator[str]:
    for event in audit.timeline:
        if not isinstance(event, Message):
            if event.kind:
                yield shortened(event.request.pattern, _PROMPT_WIDTH)
                yield from map(event.name_of, event.request.paths)
        elif event.speaker is Speaker.USER and not event.subagent:
            yield shortened(event.text, _PROMPT_WIDTH)
