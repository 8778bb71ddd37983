"""Says how a session was replayed: in the status bar, and at length in a dialog."""

import os

from textual.content import Content

from grepglass.search.sessions import Audit, AuditedCall
from grepglass.search.words import counted, with_tilde
from grepglass.tui.dialogs.dialog import TextDialog, headed_sections
from grepglass.tui.drawing import DIVIDER, GOOD, MUTED, WARN, plain

_MOST_LINES = 30
_SHORT_COMMIT = 9


def replay_status(audit: Audit, choose_tree_key: str) -> Content:
    """Our own bookkeeping is a footnote, unless little was verified."""
    if not audit.has_tree:
        advice = f"{choose_tree_key} or --root gives its files"
        return plain(f"! Only the log is checked; {advice}", WARN)
    if audit.problem:
        return plain(f"! Not fully checked: {audit.problem}", WARN)
    total, commits = len(audit.searches_and_reads), audit.commits
    files = f"files as at {commits[0].commit[:_SHORT_COMMIT]}" if commits else "today's files"
    facts = [plain(files if audit.tree else "finding its files…", MUTED)]
    if len(audit.replays) < total:
        facts.append(plain(f"replaying… {len(audit.replays):,} of {total:,}", MUTED))
    elif total:
        verified = f"{audit.verified:,} of {total:,} searches and reads verified"
        facts.append(plain(verified, MUTED if 2 * audit.verified > total else WARN))
    if skipped := sum(audit.session.skipped.values()):
        facts.append(plain(f"{counted(skipped, 'record')} skipped", WARN))
    return DIVIDER.join(facts)


def replay_dialog(audit: Audit, selected: AuditedCall | None) -> TextDialog:
    differences = [
        _fact(f"Call {number}", replay.difference.sentence)
        for number, replay in sorted(audit.replays.items())
        if replay.difference and not replay.verified
    ]
    refusals = [_fact(counted(n, "call"), reason) for reason, n in audit.refusals.most_common()]
    sections = {
        "The files": _tree_lines(audit),
        "Where replay differs from the log": _first_of(differences),
        "Not replayed": _first_of(refusals),
        "The agent's settings that were applied": [plain(str(rule)) for rule in audit.settings],
        "The log": _log_lines(audit),
    }
    if selected and selected.kind:
        sections = {f"Call {selected.number}": _call_lines(audit, selected), **sections}
    filled = {title: [line for line in lines if line.plain] for title, lines in sections.items()}
    return TextDialog("How this session was replayed", Content("\n").join(headed_sections(filled)))


def _call_lines(audit: Audit, call: AuditedCall) -> list[Content]:
    if not (replay := audit.replays.get(call.number)):
        return [_fact("Not replayed", "not yet" if audit.has_tree else "there is no tree", WARN)]
    if replay.refusal:
        return [_fact("Not replayed", replay.refusal, WARN)]
    lines = [plain("Replay agrees with the log.", GOOD)] if replay.verified else []
    if difference := replay.difference:
        lines += [
            plain(difference.sentence, MUTED if replay.verified else WARN),
            _fact("Only in the log", ", ".join(difference.only_in_log)),
            _fact("Only in replay", ", ".join(difference.only_in_replay)),
        ]
    commit = (replay.commit or "")[:_SHORT_COMMIT]
    return [*lines, _fact("Commit", commit), _fact("Profile", str(replay.variant))]


def _tree_lines(audit: Audit) -> list[Content]:
    commits = []
    for used in audit.commits:
        where = f" in {os.path.basename(used.folder)}" if used.folder else ""
        name = f"From call {used.first_call}{where}"
        commits.append(_fact(name, f"{used.commit[:_SHORT_COMMIT]} ({used.reason})"))
    return _first_of(commits) or [plain(with_tilde(audit.tree_description))]


def _log_lines(audit: Audit) -> list[Content]:
    session = audit.session
    skipped = ", ".join(f"{count:,} {reason}" for reason, count in session.skipped.items())
    agent = " ".join(filter(None, (session.harness, session.version, session.model)))
    return [
        plain(with_tilde(str(session.path))),
        _fact("Agent", agent),
        _fact("Profile", str(audit.variant)),
        _fact("Shell", session.shell or ""),
        _fact("Records skipped", skipped, WARN),
        *(plain(assumption, WARN) for assumption in session.assumptions),
    ]


def _fact(name: str, value: str, style: str = "") -> Content:
    """Write `name: value`, or nothing if there is no value."""
    return plain(f"{name}: ", MUTED) + plain(value, style) if value else Content()


def _first_of(lines: list[Content]) -> list[Content]:
    if (more := len(lines) - _MOST_LINES) > 0:
        return [*lines[:_MOST_LINES], plain(f"…and {more:,} more.", MUTED)]
    return lines
