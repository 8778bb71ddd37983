"""Reads pi's entries, which form a tree, into a session."""

from collections.abc import Callable

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    mapping,
    mappings,
    names,
    string,
    timestamp,
    total,
)
from grepglass.search.logs.session import AttachmentKind, LoggedCall, SkipReason

_BOOKKEEPING = ("thinking_level_change", "custom", "label", "usage")


class EntryReader:
    """Adds the entries of every branch to a builder, in the order written."""

    def __init__(
        self, builder: SessionBuilder, add_details: Callable[[LoggedCall, Record], None]
    ) -> None:
        self._builder = builder
        self._add_details = add_details
        self._api = ""
        self._spans: dict[str, tuple[int, int]] = {}
        """For each entry's id, where its events start and end among the builder's."""
        self._answered: dict[str, LoggedCall] = {}
        """For each result's id, the call that it answered."""

    def add(self, entry: Record) -> None:
        builder, time = self._builder, timestamp(entry, "timestamp")
        if parent := self._spans.get(string(entry, "parentId")):
            # A parent other than the last entry means that the user has changed branch.
            builder.return_to(parent[1], time)
        start = len(builder.events)
        self._add_entry(entry, time)
        if entry_id := string(entry, "id"):
            self._spans[entry_id] = start, len(builder.events)

    def _add_entry(self, entry: Record, time: float | None) -> None:
        builder, kind = self._builder, entry.get("type")
        if kind == "message":
            self._add_message(mapping(entry, "message"), string(entry, "id"), time)
        elif kind == "session":
            builder.id = builder.id or string(entry, "id")
            builder.cwd = string(entry, "cwd")
            builder.started = time
        elif kind == "model_change":
            builder.model = string(entry, "modelId")
        elif kind == "session_info":
            builder.title = string(entry, "name")
        elif kind == "compaction":
            first_kept = self._spans.get(string(entry, "firstKeptEntryId"))
            kept = builder.content(first_kept[0]) if first_kept else ()
            builder.compact(time, kept, string(entry, "summary"))
        elif kind == "branch_summary":
            builder.add_attachment(AttachmentKind.SUMMARY, string(entry, "summary"), time)
        elif kind == "custom_message":
            builder.add_note(joined_text(entry.get("content")), time)
        elif kind == "context_edit":
            self._add_context_edit(entry, time)
        elif kind not in _BOOKKEEPING:
            builder.skip(SkipReason.UNKNOWN)

    def _add_context_edit(self, edit: Record, time: float | None) -> None:
        builder, target = self._builder, string(edit, "targetId")
        if call := self._answered.get(target):
            builder.clear([call], time, replies_only=True)
        elif span := self._spans.get(target):
            builder.clear(builder.content(*span), time)
        builder.add_note(joined_text(mapping(edit, "replacement").get("content")), time)

    def _add_message(self, message: Record, entry_id: str, time: float | None) -> None:
        builder, role = self._builder, message.get("role")
        self._api = string(message, "api") or self._api
        if role == "toolResult":
            self._add_result(message, entry_id, time)
        elif role == "assistant":
            self._add_answer(message, time)
        elif role == "user":
            builder.add_prompt(joined_text(message.get("content")), time)
        elif role == "system":
            builder.tools += names(message, "toolsAdded")
        elif role == "bashExecution":
            if not message.get("excludeFromContext"):
                output, command = string(message, "output"), string(message, "command")
                builder.add_attachment(AttachmentKind.COMMAND, output, time, command)
        elif type(role) is str:
            builder.add_note(joined_text(message.get("content")), time)
        else:
            builder.skip(SkipReason.MALFORMED)

    def _add_answer(self, message: Record, time: float | None) -> None:
        builder, usage = self._builder, mapping(message, "usage")
        builder.model = builder.model or string(message, "model")
        sent = total(usage, "input", "cacheRead", "cacheWrite")
        builder.add_request(None, time, sent, integer(usage, "output"))
        for part in mappings(message, "content"):
            if part.get("type") == "toolCall":
                builder.add_call(
                    string(part, "id"), string(part, "name"), part.get("arguments"), time
                )
            else:
                builder.add_words(string(part, "text"), time)

    def _add_result(self, message: Record, entry_id: str, time: float | None) -> None:
        builder = self._builder
        call_id, text = string(message, "toolCallId"), joined_text(message.get("content"))
        if call_id not in builder.calls and (tool := string(message, "toolName")):
            builder.add_call(call_id, tool, None, time)
        if text == "" and self._api.startswith(("openai", "mistral")):
            text = "(no tool output)"
        if call := builder.add_reply(call_id, text, flag(message, "isError")):
            self._add_details(call, mapping(message, "details"))
            self._answered[entry_id] = call
