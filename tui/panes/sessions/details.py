"""Words what stands above a session's outline, and what stands below it about the selection."""

from collections.abc import Iterable
from typing import NamedTuple

from textual.content import Content

from grepglass.search.logs import Message, Speaker
from grepglass.search.sessions import Audit, AuditedCall, Finding, Severity, describe, remedy_text
from grepglass.search.words import counted
from grepglass.tui.drawing import GOOD, LINE, MUTED, WARN, multiline, plain, with_tilde
from grepglass.tui.panes.sessions.call_titles import without_project_folder
from grepglass.tui.panes.sessions.controller import CallDetails
from grepglass.tui.panes.sessions.summary import findings_in_order

_LONGEST_TEXT = 2000
_SHORT_COMMIT = 9
_TITLE_STYLES = {Severity.MISLED: LINE, Severity.WASTED: WARN, Severity.NOTE: MUTED}


class SelectionText(NamedTuple):
    title: str = ""
    text: Content = Content()
    style: str = MUTED


def verdict_text(audit: Audit, *, is_replaying: bool) -> Content:
    """There is no verdict until replay has ended, since any call may still change it."""
    if is_replaying:
        done, total = len(audit.replays), len(audit.searches_and_reads)
        return plain(f"Checking each call… {done:,} of {total:,}", MUTED)
    return plain(str(audit.verdict), f"bold {LINE}" if audit.verdict.misled else "bold")


def tree_text(audit: Audit, choose_tree_key: str) -> Content:
    """Say which files the calls were replayed on, and why those."""
    if not audit.has_tree:
        advice = f"{choose_tree_key} or --root gives a tree to replay on."
        text = plain(f"! Only the log is checked: {audit.tree_description}. {advice}", WARN)
    elif audit.commits:
        first, *later = audit.commits
        others = f"; then {counted(len(later), 'other commit')}" if later else ""
        commit = plain(first.commit[:_SHORT_COMMIT], "$secondary")
        text = plain("Files as at ", MUTED) + commit + plain(f": {first.reason}{others}", MUTED)
    else:
        text = plain(f"Replayed on {with_tilde(audit.tree_description)}", MUTED)
    if skipped := sum(audit.session.skipped.values()):
        text += plain(f" · {counted(skipped, 'record')} skipped", WARN)
    return text


def about_message(message: Message) -> SelectionText:
    title = "the prompt" if message.speaker is Speaker.USER else "the agent's words"
    more = "… Enter shows it all." if len(message.text) > _LONGEST_TEXT else ""
    return SelectionText(
        title, multiline(message.text[:_LONGEST_TEXT].strip()) + plain(more, MUTED)
    )


def about_session(audit: Audit) -> SelectionText:
    session, verdict = audit.session, audit.verdict
    looks = counted(verdict.searches_and_reads, "search or read", "searches and reads")
    lines = [
        fact("Calls", f"{len(audit.calls):,}, with {looks}"),
        fact("Searches and reads cost", f"about {counted(verdict.tokens, 'token')}"),
        fact("Agent", " ".join(filter(None, (session.harness, session.version, session.model)))),
        fact("Branch", session.branch or ""),
    ]
    return SelectionText("this session", _joined(lines))


def about_call(audit: Audit, details: CallDetails, replay_key: str) -> SelectionText:
    call = details.call
    lines = [multiline(_title_of(call))]
    if opened := details.opened:
        reply = opened.reply
        shown = counted(reply.shown, reply.unit.value)
        if reply.error:
            shown = "an error: " + reply.error.message.strip().partition("\n")[0][:_LONGEST_TEXT]
        elif call.rows is None and not reply.rows:
            shown = "text that cannot be read as lines"
        hidden = "; ".join(f"{group.count:,} {group.label}" for group in reply.groups or ())
        lines += [fact("The agent got", shown), fact("Hidden", hidden, LINE)]
    lines += [fact("Note", describe(finding)) for finding in _notes_of(audit, call)]
    return SelectionText(f"call {call.number}{_status(audit, call, replay_key)}", _joined(lines))


def about_finding(audit: Audit, details: CallDetails) -> SelectionText:
    if not (finding := details.finding):
        return SelectionText()
    lines = [plain(describe(finding))]
    if finding.may_not_have_existed:
        lines.append(plain("That may not have existed yet: its file changed after the call.", WARN))
    remedy = without_project_folder(remedy_text(details.remedy, details.call), details.call)
    lines.append(fact("Remedy", remedy, GOOD))
    lines.append(fact("The agent then said", f"“{finding.claim}”" if finding.claim else ""))
    lines.append(fact(f"Call {finding.call}", _title_of(details.call)))
    alike = [other for other in findings_in_order(audit) if other.severity is finding.severity]
    position = f" {alike.index(finding) + 1} of {len(alike)}" if finding in alike else ""
    title = f"{finding.severity}{position} · {finding.kind.label}"
    return SelectionText(title, _joined(lines), _TITLE_STYLES[finding.severity])


def fact(name: str, value: str, style: str = "") -> Content:
    """Write `name: value`, or nothing if there is no value."""
    return plain(f"{name}: ", MUTED) + plain(value, style) if value else Content()


def _title_of(call: AuditedCall) -> str:
    return without_project_folder(call.title, call)[:_LONGEST_TEXT]


def _notes_of(audit: Audit, call: AuditedCall) -> list[Finding]:
    return [finding for finding in audit.findings_of(call) if finding.severity is Severity.NOTE]


def _status(audit: Audit, call: AuditedCall, replay_key: str) -> str:
    if not call.kind:
        return ""
    replay = audit.replays.get(call.number)
    return (
        " · verified" if replay and replay.verified else f" · not verified; {replay_key} says why"
    )


def _joined(lines: Iterable[Content]) -> Content:
    return Content("\n").join(line for line in lines if line.plain)
