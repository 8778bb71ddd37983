"""Reads the text that Claude Code sends its model besides prompts and replies."""

import re
from collections.abc import Iterator

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, joined_text, mapping, mappings, string, timestamp
from grepglass.search.logs.hooks import UNNAMED_HOOK, note_rewrite
from grepglass.search.logs.records import parse_object
from grepglass.search.logs.session import AttachmentKind

# These arrive as user messages, but the harness wrote them.
_NOTES = ("<local-command-", "<command-name>", "<system-reminder>", "<user-prompt-submit-hook>")
_SLASH_COMMAND = re.compile(r"<command-(?:name|args)>(.*?)</command-", re.DOTALL)
_SHELL_TAG = re.compile(r"</?bash-(?:input|stdout|stderr)>")
_FIELDS_WITH_FILE_TEXT = {
    "edited_text_file": "snippet",
    "selected_lines_in_ide": "content",
    "plan_file_reference": "planContent",
}
_NEVER_SENT = (
    *("command_permissions", "hook_cancelled", "hook_error_during_execution"),
    *("hook_non_blocking_error", "hook_permission_decision", "hook_system_message"),
    *("output_style", "prompt_snapshot", "structured_output"),
)
_HOOKS_THAT_PRINT_TO_THE_MODEL = ("SessionStart", "UserPromptSubmit")
_LABELS = ("type", "hookName", "hookEvent", "toolUseID", "displayPath")


class AttachmentReader:
    """Tells prompts from what the harness wrote, and adds each to a builder."""

    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self._command = ""
        """The last command that the user ran with `!`. Its output is a message of its own."""

    def add_user_text(self, text: str, turn: Record, time: float | None) -> None:
        builder = self._builder
        if turn.get("isCompactSummary"):
            builder.add_attachment(AttachmentKind.SUMMARY, text, time)
        elif text.startswith("<bash-input>"):
            self._command = _SHELL_TAG.sub("", text)
        elif text.startswith("<bash-"):
            output = _SHELL_TAG.sub("\n", text).strip("\n")
            builder.add_attachment(AttachmentKind.COMMAND, output, time, self._command)
        elif text.startswith("<task-notification>") or self._is_from_a_teammate(text):
            builder.add_attachment(AttachmentKind.LATE_OUTPUT, text, time)
        elif turn.get("isMeta") or turn.get("isSynthetic") or text.startswith(_NOTES):
            builder.add_note(text, time)
        elif text.startswith("<command-message>"):
            builder.add_prompt(" ".join(_SLASH_COMMAND.findall(text)).strip(), time)
        else:
            builder.add_prompt(text, time)

    def _is_from_a_teammate(self, text: str) -> bool:
        """A teammate's own log opens with such a message, which is its prompt."""
        return text.startswith("<teammate-message") and bool(self._builder.calls)

    def add_record(self, record: Record) -> None:
        """Add a record of type `attachment`."""
        builder, attachment = self._builder, mapping(record, "attachment")
        kind, time = string(attachment, "type"), timestamp(record, "timestamp")
        if kind == "read_truncation_notice":
            if call := builder.calls.get(string(attachment, "toolUseID")):
                call.notice = string(attachment, "banner") or None
        elif kind == "hook_success":
            self._add_hook_result(attachment)
            builder.add_note(_note_in(record), time)
        elif kind == "queued_command":
            self.add_user_text(joined_text(attachment.get("prompt")) or "", attachment, time)
        elif kind == "file":
            self._add_file(attachment, time)
        elif kind == "nested_memory":
            text = string(mapping(attachment, "content"), "content")
            builder.add_attachment(AttachmentKind.FILE, text, time, string(attachment, "path"))
        elif field := _FIELDS_WITH_FILE_TEXT.get(kind):
            path = string(attachment, "filename") or string(attachment, "planFilePath")
            builder.add_attachment(AttachmentKind.FILE, string(attachment, field), time, path)
        else:
            builder.add_note(_note_in(record), time)

    def _add_hook_result(self, result: Record) -> None:
        call, printed = (
            self._builder.calls.get(string(result, "toolUseID")),
            string(result, "stdout"),
        )
        if call is None or '"updated' not in printed:
            return
        changes = mapping(parse_object(printed.strip()), "hookSpecificOutput")
        if not changes.keys().isdisjoint(("updatedToolOutput", "updatedMCPToolOutput")):
            call.wrapper = call.wrapper or UNNAMED_HOOK
        note_rewrite(self._builder, call, mapping(changes, "updatedInput"))

    def _add_file(self, attachment: Record, time: float | None) -> None:
        file = mapping(attachment, "content", "file")
        path = string(file, "filePath") or string(attachment, "filename")
        # A notebook has cells in place of text.
        text = string(file, "content") or "\n".join(_texts_in(file.get("cells")))
        self._builder.add_attachment(AttachmentKind.FILE, text, time, path)
        is_whole = file.get("startLine") == 1 and file.get("numLines") == file.get("totalLines")
        if is_whole and text and not attachment.get("truncated"):
            self._builder.next_originals[path] = text


def _note_in(record: Record) -> str:
    """Give a note as it was sent. Older releases log only the values that it was worded from."""
    if rendered := mappings(record, "rendered"):
        return "\n".join(joined_text(each.get("content")) or "" for each in rendered)
    attachment = mapping(record, "attachment")
    kind = attachment.get("type")
    if kind == "hook_success":
        is_sent = attachment.get("hookEvent") in _HOOKS_THAT_PRINT_TO_THE_MODEL
        return string(attachment, "content") if is_sent else ""
    if kind == "async_hook_response":
        return string(mapping(attachment, "response", "hookSpecificOutput"), "additionalContext")
    return "" if kind in _NEVER_SENT else "\n".join(_texts_in(attachment))


def _texts_in(value: object) -> Iterator[str]:
    """Yield the strings at any depth of a value, in order."""
    waiting = [value]
    while waiting:
        match waiting.pop():
            case str(text):
                yield text
            case list(items):
                waiting += reversed(items)
            case dict(fields):
                waiting += (fields[name] for name in reversed(fields) if name not in _LABELS)
