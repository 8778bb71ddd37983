"""Reads the records of a Gemini CLI chat into a session."""

import html
import re
from collections import defaultdict

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.edits import WriteFile
from grepglass.search.logs.fields import (
    Record,
    first_string,
    integer,
    mapping,
    mappings,
    string,
    strings,
    text_parts,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.hooks import note_rewrite
from grepglass.search.logs.session import AttachmentKind, Event, LoggedCall, Message, SkipReason
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under
from grepglass.search.logs.titles import without_context

SHELL_TOOL = "run_shell_command"

_NOTICES = ("info", "warning", "error")
_EXIT_CODE = re.compile(r"^Exit Code: (\d{1,3})$", re.MULTILINE)
_SPILL_NOTICE = re.compile(r"For full output see: (.+)")
_MASKED = "<tool_output_masked>"
_ATTACHED_FILES = "\n--- Content from referenced files ---"
_ATTACHED_FILE = re.compile(r"\nContent from @(.+):\n")
_HOOK_NOTE = re.compile(r"(?:\A|\n\n)<hook_context>([^<]*)</hook_context>\Z")
_REWRITE_NOTICE = "\n\n[System] Tool input parameters were modified by a hook before execution."
_TOO_SOON_FOR_A_PERSON = 1.0
"""In seconds, from an answer to the next message."""


class ChatReader:
    """A message is logged again whenever it changes, so each of its parts is taken only once."""

    def __init__(self, builder: SessionBuilder, file: LogFile, project_folder: LogFile) -> None:
        self.project_hash = ""
        self._builder = builder
        self._folder_name = file.parent.path.name
        self._project_folder = project_folder
        self._messages_with_text: set[str] = set()
        self._calls: set[tuple[str, str]] = set()
        self._starts: dict[str, int] = {}
        """For each message's id, where its first events start among the builder's."""
        self._events: defaultdict[str, list[Event]] = defaultdict(list)
        self._masked: set[int] = set()
        self._answered_at: float | None = None
        self._last_typed = ""
        self._has_hooks = False

    def add(self, record: Record) -> None:
        if "sessionId" in record or "$set" in record:
            self._add_header(mapping(record, "$set") or record)
        elif record.get("type") in ("user", "gemini"):
            self._add_message(record)
        elif "$patch" in record:
            self._add_patch(mapping(record, "$patch"))
        elif "$rewindTo" in record:
            if (start := self._starts.get(string(record, "$rewindTo"))) is not None:
                self._builder.clear(self._builder.content(start), None)
        elif record.get("type") not in _NOTICES:
            self._builder.skip(SkipReason.UNKNOWN)

    def _add_header(self, header: Record) -> None:
        builder = self._builder
        builder.id = builder.id or string(header, "sessionId")
        builder.started = builder.started or timestamp(header, "startTime")
        builder.title = string(header, "summary") or builder.title
        self.project_hash = self.project_hash or string(header, "projectHash")
        if header.get("kind") == "subagent":
            builder.parent = self._folder_name
        for message in mappings(header, "messages"):
            self.add(message)

    def _add_patch(self, patch: Record) -> None:
        """A patch removes messages or masks replies. Calls keep the replies that they first had."""
        builder = self._builder
        parts = [part for each in mappings(patch, "updates") for part in mappings(each, "content")]
        # A message is also removed when it is joined to its neighbour.
        joined = {string(part, "text") for part in parts}
        removed = [e for each in strings(patch, "removeIds") for e in self._events.pop(each, ())]
        builder.clear(
            (e for e in removed if not (isinstance(e, Message) and e.text in joined)), None
        )
        for result in (mapping(part, "functionResponse") for part in parts):
            call = builder.calls.get(string(result, "id"))
            preview = string(mapping(result, "response"), "output")
            if call and preview.startswith(_MASKED) and id(call) not in self._masked:
                self._masked.add(id(call))
                builder.clear([call], None, replies_only=True)
                builder.add_note(preview, None)

    def _add_message(self, message: Record) -> None:
        builder, message_id = self._builder, string(message, "id")
        texts, time = text_parts(message.get("content")) or [], timestamp(message, "timestamp")
        start = len(builder.events)
        self._starts.setdefault(message_id, start)
        builder.model = builder.model or string(message, "model")
        if message["type"] == "gemini":
            tokens = mapping(message, "tokens")
            sent, received = integer(tokens, "input") or 0, integer(tokens, "output")
            builder.add_request(message_id, time, sent, received)
            self._answered_at = None if message.get("toolCalls") else time
        if any(texts) and not (message_id and message_id in self._messages_with_text):
            self._messages_with_text.add(message_id)
            if message["type"] == "user":
                self._add_user_texts(texts, time)
            else:
                builder.add_words("\n".join(texts), time)
        for logged in mappings(message, "toolCalls"):
            self._add_call(message_id, logged, time)
        self._events[message_id] += builder.content(start)

    def _add_user_texts(self, texts: list[str], time: float | None) -> None:
        builder = self._builder
        end = texts.index(_ATTACHED_FILES) if _ATTACHED_FILES in texts else len(texts)
        whole = "\n".join(texts[:end])
        if whole.lstrip().startswith("<state_snapshot>"):
            # A patch names the messages that the summary stands for.
            builder.compact(time, builder.content(), whole)
            return
        typed, note = _without_hook_note(without_context(whole))
        builder.add_note(whole[: len(whole) - len(without_context(whole))], time)
        if self._is_from_a_stop_hook(typed, time):
            builder.add_note(typed, time)
        else:
            builder.add_prompt(typed, time)
        builder.add_note(note, time)
        self._last_typed = typed
        for heading, text in zip(texts[end:], texts[end + 1 :], strict=False):
            if file := _ATTACHED_FILE.fullmatch(heading):
                builder.add_attachment(AttachmentKind.FILE, text, time, file[1])

    def _is_from_a_stop_hook(self, text: str, time: float | None) -> bool:
        """Whether a prompt was really written by a stop hook.

        Such text comes at once after an answer, but so does a queued prompt. So it must also repeat
        itself, or follow other signs of a hook.
        """
        if time is None or self._answered_at is None:
            return False
        is_instant = 0 <= time - self._answered_at < _TOO_SOON_FOR_A_PERSON
        return is_instant and (self._has_hooks or text == self._last_typed)

    def _add_call(self, message_id: str, logged: Record, time: float | None) -> None:
        call_id = string(logged, "id")
        # The first copy has the model's own arguments. The harness may add to later ones.
        if (message_id, call_id) not in self._calls:
            self._calls.add((message_id, call_id))
            self._builder.add_call(call_id, string(logged, "name"), logged.get("args"), time)
        for part in mappings(logged, "result"):
            if response := mapping(part, "functionResponse", "response"):
                self._add_result(logged, response, time)

    def _add_result(self, logged: Record, response: Record, time: float | None) -> None:
        sent = first_string(response, "output", "error") or ""
        text, note = _without_hook_note(sent.removesuffix(_REWRITE_NOTICE))
        call = self._builder.add_reply(string(logged, "id"), text, "error" in response)
        if call is None:
            return
        self._has_hooks |= text != sent
        self._builder.add_note(note, time)
        if sent.endswith(_REWRITE_NOTICE):
            note_rewrite(self._builder, call, mapping(logged, "args"))
        # Older releases saved a masked reply over the one that the model first saw.
        call.is_reworded = text.startswith(_MASKED)
        if call.tool == SHELL_TOOL and (codes := _EXIT_CODE.findall(text[-200:])):
            call.exit_code = int(codes[-1])
        if "Output too large" in text[:200] and (path := spill_path_in(text, _SPILL_NOTICE)):
            tail = rf"tool-outputs/(?:{NAME}/)?{NAME}"
            call.spill, call.truncated = spill_under(self._project_folder, path, tail), True
        _add_edit(call, mapping(logged, "resultDisplay"))


def _without_hook_note(text: str) -> tuple[str, str]:
    """Split off what a hook added to the end of a reply or a prompt."""
    note = _HOOK_NOTE.search(text) if text.endswith("</hook_context>") else None
    return (text[: note.start()], html.unescape(note[1])) if note else (text, "")


def _add_edit(call: LoggedCall, display: Record) -> None:
    """Take the file's whole text, since `replace` may have matched its old text only loosely."""
    path = string(display, "filePath") or call.argument("file_path")
    if call.is_error or (new := first_string(display, "newContent")) is None:
        return
    call.edits = (WriteFile(path, new),)
    if original := string(display, "originalContent"):
        call.originals[path] = original
