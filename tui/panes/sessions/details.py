"""The words above the timeline, and those below it on whatever is selected."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from textual.content import Content

from grepglass.search.logs import Message, Speaker
from grepglass.search.sessions import Audit, AuditedCall, Evidence, Finding, FindingKind, describe
from grepglass.search.words import counted
from grepglass.tui.drawing import (
    GOOD,
    KEY,
    LINE,
    MUTED,
    WARN,
    compact_number,
    multiline,
    plain,
    short_call,
    with_tilde,
)
from grepglass.tui.panes.sessions.controller import CallDetails

_LONGEST_TEXT = 2000
_MOST_REFUSALS = 5
_LONGEST_REVISION = 12


class Details(NamedTuple):
    title: str
    text: Content
    style: str = MUTED


def totals(audit: Audit, tokens: int, at: str | None, *, is_replaying: bool) -> list[Content]:
    """What stays in view. Only a session that was replayed in full is drawn as healthy."""
    is_checked = audit.replayed == len(audit.searches_and_reads)
    skipped, found = sum(audit.session.skipped.values()), len(audit.shown_findings)
    progress = f"{audit.progress} at {at[:_LONGEST_REVISION]}" if at else audit.progress
    return [
        plain(counted(found, "finding"), f"bold {LINE}" if found else GOOD * (not audit.caveats)),
        plain(progress + "…" * is_replaying, "" if is_checked else WARN),
        plain(f"{skipped:,} skipped", WARN if skipped else MUTED),
        plain(f"~{compact_number(tokens)} tokens", MUTED),
    ]


def no_tree(audit: Audit) -> Content:
    reason = audit.tree.removesuffix("; give --root")
    return Content.assemble(
        plain(f"! Only the log is checked: {reason}. ", WARN),
        plain("^G", KEY),
        plain(" or --root gives a tree to replay on.", WARN),
    )


def about_session(audit: Audit) -> Details:
    session = audit.session
    skipped = ", ".join(f"{count:,} {cause}" for cause, count in session.skipped.items())
    refusals = audit.refusals.most_common(_MOST_REFUSALS)
    harness = " ".join(filter(None, (session.harness, session.version)))
    lines = [
        plain(_verdict(audit)),
        *(_fact("Not replayed", f"{count:,}: {reason}", WARN) for reason, count in refusals),
        _fact("Records skipped", skipped, WARN),
        _fact("Profile", str(audit.variant)),
        _fact("Agent", ", ".join(filter(None, (harness, session.model)))),
        _fact("Tree", with_tilde(audit.tree) if audit.has_tree else ""),
        _fact("Commit", session.commit or ""),
        _fact("Log", with_tilde(str(session.path))),
    ]
    return Details("this session", _joined(lines))


def about_message(message: Message) -> Details:
    who = "the prompt" if message.speaker is Speaker.USER else "the agent's words"
    more = "… Enter shows it all." * (len(message.text) > _LONGEST_TEXT)
    return Details(who, multiline(message.text[:_LONGEST_TEXT].strip()) + plain(more, MUTED))


def about_call(audit: Audit, study: CallDetails) -> Details:
    call = study.call
    lines = [multiline(call.title[:_LONGEST_TEXT])]
    if opened := study.opened:
        reply = opened.reply
        hidden = "; ".join(f"{group.count:,} {group.label}" for group in reply.groups or ())
        shown = counted(reply.shown, reply.unit.value)
        if reply.error:
            shown = "an error: " + reply.error.message.strip().partition("\n")[0][:_LONGEST_TEXT]
        elif call.rows is None and not reply.rows:
            shown = "text that cannot be read as lines; F3 shows it"
        lines += [_fact("The agent got", shown), _fact("Hidden", hidden, LINE)]
    if call.kind:
        lines += [*_replay_facts(audit, call), _fact("Profile", str(audit.variant_of(call)))]
    return Details(f"call {call.number}", _joined(lines))


def about_finding(audit: Audit, finding: Finding, study: CallDetails) -> Details:
    rank = next(at for at, own in enumerate(audit.shown_findings, 1) if own is finding)
    is_doubtful = finding.may_not_have_existed
    doubt = "It may not have existed then: the file was modified after the call." * is_doubtful
    lines = [
        plain(describe(finding), "bold"),
        plain(doubt, WARN),
        _fact("Remedy", _remedy(study), GOOD),
        *_replay_facts(audit, audit.call_of(finding), says_agreement=False),
        plain(f"The agent then said: “{finding.claim}”" if finding.claim else "", MUTED),
    ]
    title = f"finding {rank} of {len(audit.shown_findings)} · {_evidence(audit, finding)}"
    return Details(title, _joined(lines), LINE)


def _evidence(audit: Audit, finding: Finding) -> str:
    if finding.evidence is Evidence.REPLAY:
        return "from replay"
    replay = audit.replays.get(finding.call)
    if finding.kind in (FindingKind.CAPPED, FindingKind.SILENT_CAP) and finding.target:
        return "from the log; its target from replay"
    return (
        "from the log; its cause from replay" if replay and replay.error else "from the log alone"
    )


def _remedy(study: CallDetails) -> str:
    if not (study.remedy and study.opened and study.opened.engine):
        return ""
    return short_call(study.remedy, study.opened.engine.roots.cwd)


def _verdict(audit: Audit) -> str:
    calls = len(audit.searches_and_reads)
    if not calls:
        return "This session has no searches or reads."
    scope = counted(calls, "search or read", "searches and reads")
    if audit.shown_findings:
        return f"{counted(len(audit.shown_findings), 'finding')} in {scope}; ^N goes to the next."
    if caveats := audit.caveats:
        return f"No findings in {scope}, but unchecked is not healthy: {', '.join(caveats)}."
    return f"No findings in {scope}, all replayed. F4 asks whether the agent ever saw a line."


def _replay_facts(
    audit: Audit, call: AuditedCall, *, says_agreement: bool = True
) -> Iterator[Content]:
    if not (replay := audit.replays.get(call.number)):
        yield _fact("Not replayed", "not yet" if audit.has_tree else "there is no tree", WARN)
    elif replay.refusal:
        yield _fact("Not replayed", replay.refusal, WARN)
    elif difference := replay.difference:
        yield _fact("Replay differs", difference.sentence, WARN)
        yield _fact("Only in the log", ", ".join(difference.only_in_log))
        yield _fact("Only in replay", ", ".join(difference.only_in_replay))
    elif says_agreement:
        yield _fact("Replay", "agrees with the log")


def _fact(name: str, value: str, style: str = "") -> Content:
    return plain(f"{name}: ", MUTED) + plain(value, style) if value else Content()


def _joined(lines: Iterable[Content]) -> Content:
    return Content("\n").join(line for line in lines if line.plain)
