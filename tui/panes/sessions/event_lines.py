"""Words a session's events in as few columns as possible, for any list that shows them."""

import re

from textual.content import Content

from grepglass.search.logs import Attachment, AttachmentKind, Compaction, Gap, Message, Speaker
from grepglass.search.pipeline import Role, ToolKind
from grepglass.search.sessions import Audit, AuditedCall, AuditedEvent, Severity
from grepglass.search.words import ESCAPE_CODES, counted
from grepglass.tui.drawing import AGENT, BRAND, HIDDEN, MISLED, MUTED, WARN, plain
from grepglass.tui.marks import Mark
from grepglass.tui.panes.sessions.paths import drawn_path, short_path

NUMBER_WIDTH = 5
SEVERITY_STYLES = {
    Severity.MISLED: ("▲", MISLED),
    Severity.WASTED: ("△", WARN),
    Severity.NOTE: (" ", ""),
}
"""The symbol and the style of each kind of finding."""
_ATTACHMENT_LABELS = {
    AttachmentKind.FILE: "Attached",
    AttachmentKind.COMMAND: "You ran",
    AttachmentKind.LATE_OUTPUT: "Late output",
    AttachmentKind.SUMMARY: "The compaction's summary",
    AttachmentKind.NOTE: "A note from the harness",
}
_LONGEST_TITLE = 400
_NARROWEST_PATH = 12


def numbered_title(call: AuditedCall, width: int) -> Content:
    number = plain(f"{call.number:>{NUMBER_WIDTH}} ", MUTED)
    return number + short_title(call, width - number.cell_length)


def short_title(call: AuditedCall, width: int) -> Content:
    """Paths are relative to the project. One that is too long loses its start, not its name."""
    tool, values = call.logged.tool, call.values
    room = max(_NARROWEST_PATH, width - len(tool) - 1)
    if edited := call.logged.edited:
        more = plain(f" and {len(edited) - 1} more" if edited[1:] else "", MUTED)
        path = drawn_path(call.name_of(edited[0]), room - len(more))
        return plain(f"{tool} ", Mark.WRITTEN.style) + path + more
    if call.command:
        command = without_project_folder(call.command, call)
        return plain("$ ", BRAND) + plain(" ".join(command[:_LONGEST_TITLE].split()))
    name = plain(f"{tool} ", BRAND)
    if call.kind is ToolKind.READ and call.paths:
        lines = _lines_asked_for(values.get(Role.OFFSET), values.get(Role.LIMIT))
        lines = lines if len(call.paths[0].rpartition("/")[2] + lines) <= room else ""
        return name + drawn_path(call.paths[0], room - len(lines)) + plain(lines, MUTED)
    if pattern := call.request.pattern:
        scope = [path for path in (*call.paths, call.request.glob) if path not in ("", ".")]
        quoted = plain(f"‹{pattern[:_LONGEST_TITLE]}›").stylize(MUTED, 0, 1).stylize(MUTED, -1)
        where = short_path(" ".join(scope), max(_NARROWEST_PATH, room - len(quoted) - 1))
        return name + quoted + plain(f" {where}", MUTED)
    args = call.logged.args
    texts = [args] if isinstance(args, str) else [v for v in args.values() if isinstance(v, str)]
    first = call.paths[0] if call.kind and call.paths else next(iter(texts), "")
    return name + plain(" ".join(first[:_LONGEST_TITLE].split()), "" if call.kind else MUTED)


def outcome_of(audit: Audit, call: AuditedCall) -> Content:
    """Say what came of a call. Only replay knows what a reply left out."""
    logged, replay = call.logged, audit.replays.get(call.number)
    if logged.text is None:
        return plain("no reply", MUTED)
    if not call.kind:
        has_failed = logged.is_error or logged.exit_code or call.number in audit.failed_places
        return plain("failed" if has_failed else "", "$error")
    if not (replay and replay.verified):
        if call.parsed.failed:
            return plain("failed", "$error")
        return plain(f"{call.shown.count:,} of ?" if call.parsed.rows is not None else "", MUTED)
    if replay.error and not replay.shown:
        return plain("failed", "$error")
    if replay.hidden is None:
        return plain(f"{replay.shown:,} of ?", MUTED)
    if not (hidden := sum(replay.hidden.values())):
        return plain(counted(replay.shown, replay.unit.value), MUTED)
    is_by_choice = call.kind is ToolKind.READ and call.request.is_limited
    total = f"{'' if replay.hidden_is_exact else '~'}{replay.shown + hidden:,}"
    return plain(f"{replay.shown:,} of {total}", MUTED if is_by_choice else HIDDEN)


def output_of(call: AuditedCall) -> str:
    """Give a reply's text, without the wrapper that a harness puts round a command's output."""
    output = call.tool.unwrap(call.text) if call.tool and call.tool.unwrap else None
    is_whole = output and output.tail is None and not (output.refused or output.unfinished)
    return ESCAPE_CODES.sub("", output.head if output and is_whole else call.text)


def speaker_of(message: Message) -> Content:
    if message.speaker is Speaker.AGENT:
        return plain("agent", Mark.SUBAGENT.style if message.subagent else AGENT)
    return plain("task", Mark.SUBAGENT.style) if message.subagent else plain("you", f"bold {BRAND}")


def event_label(event: AuditedEvent) -> str:
    """Name an event that is neither a call nor a message."""
    if isinstance(event, Attachment):
        source = event.source.rpartition("/")[2] if event.kind is AttachmentKind.FILE else ""
        return f"{_ATTACHMENT_LABELS[event.kind]} {source or event.source}".strip()
    if isinstance(event, Gap):
        return "Not in the log"
    return "Compacted" if isinstance(event, Compaction) else "Earlier text was cleared"


def without_project_folder(text: str, call: AuditedCall) -> str:
    """Shorten a command line of a call, unless it ran outside the project's folder or leaves it."""
    folder = re.escape(call.session_folder.rstrip("/"))
    if call.has_drifted or not call.command or not folder:
        return text
    text = re.sub(rf"""^(\$ )?cd ["']?{folder}/?["']? *(&&|;) *""", r"\1", text)
    if re.search(r"\bcd\s", text):
        return text
    text = re.sub(rf"(?<![\w./]){folder}/(?=[\w.*])", "", text)
    return re.sub(rf"(?<![\w./]){folder}(?![\w.-])", ".", text)


def _lines_asked_for(first: int | None, count: int | None) -> str:
    if count:
        return f":{first or 1}-{(first or 1) + count - 1}"
    return f":{first}-" if first else ""
