"""The dialog that says how a session was replayed, and why some calls were not verified."""

import os

from textual.content import Content

from grepglass.search.sessions import Audit, AuditedCall
from grepglass.search.words import counted
from grepglass.tui.dialogs.dialog import TextDialog, headed_sections
from grepglass.tui.drawing import GOOD, MUTED, WARN, plain, with_tilde
from grepglass.tui.panes.sessions.details import fact

_MOST_LINES = 30
_SHORT_COMMIT = 12


def replay_dialog(audit: Audit, selected: AuditedCall | None) -> TextDialog:
    differences = [
        fact(f"Call {number}", replay.difference.sentence)
        for number, replay in sorted(audit.replays.items())
        if replay.difference and not replay.verified
    ]
    refusals = [fact(counted(n, "call"), reason) for reason, n in audit.refusals.most_common()]
    sections = {
        "The files": _tree_lines(audit),
        "Where replay differs from the log": _first_of(differences),
        "Not replayed": _first_of(refusals),
        "The log": _log_lines(audit),
    }
    if selected and selected.kind:
        sections = {f"Call {selected.number}": _call_lines(audit, selected), **sections}
    filled = {title: [line for line in lines if line.plain] for title, lines in sections.items()}
    return TextDialog("How this session was replayed", Content("\n").join(headed_sections(filled)))


def _call_lines(audit: Audit, call: AuditedCall) -> list[Content]:
    if not (replay := audit.replays.get(call.number)):
        return [fact("Not replayed", "not yet" if audit.has_tree else "there is no tree", WARN)]
    if replay.refusal:
        return [fact("Not replayed", replay.refusal, WARN)]
    lines = [plain("Replay agrees with the log.", GOOD)] if replay.verified else []
    if difference := replay.difference:
        lines += [
            plain(difference.sentence, MUTED if replay.verified else WARN),
            fact("Only in the log", ", ".join(difference.only_in_log)),
            fact("Only in replay", ", ".join(difference.only_in_replay)),
        ]
    commit = (replay.commit or "")[:_SHORT_COMMIT]
    return [*lines, fact("Commit", commit), fact("Profile", str(replay.variant))]


def _tree_lines(audit: Audit) -> list[Content]:
    commits = []
    for used in audit.commits:
        where = f" in {os.path.basename(used.folder)}" if used.folder else ""
        name = f"From call {used.first_call}{where}"
        commits.append(fact(name, f"{used.commit[:_SHORT_COMMIT]} ({used.reason})"))
    return _first_of(commits) or [plain(with_tilde(audit.tree_description))]


def _log_lines(audit: Audit) -> list[Content]:
    session = audit.session
    skipped = ", ".join(f"{count:,} {reason}" for reason, count in session.skipped.items())
    agent = " ".join(filter(None, (session.harness, session.version, session.model)))
    return [
        plain(with_tilde(str(session.path))),
        fact("Agent", agent),
        fact("Profile", str(audit.variant)),
        fact("Shell", session.shell or ""),
        fact("Records skipped", skipped, WARN),
        *(plain(assumption, WARN) for assumption in session.assumptions),
    ]


def _first_of(lines: list[Content]) -> list[Content]:
    if (more := len(lines) - _MOST_LINES) > 0:
        return [*lines[:_MOST_LINES], plain(f"…and {more:,} more.", MUTED)]
    return lines
