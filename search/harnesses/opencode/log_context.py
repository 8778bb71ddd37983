"""Follows what opencode's model was sent: requests, attached files, pruning and compaction."""

import heapq
import re
from itertools import count

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, integer, mapping, string, timestamp, total
from grepglass.search.logs.records import parse_object
from grepglass.search.logs.session import AttachmentKind, LoggedCall

_ATTACHED_READ = re.compile(r"Called the Read tool with the following input: (.*)")


def add_tokens(
    builder: SessionBuilder, request: object, tokens: Record, time: float | None
) -> None:
    sent = total(tokens, "input") + total(mapping(tokens, "cache"), "read", "write")
    builder.add_request(request, time, sent, integer(tokens, "output"))


class MessageContext:
    """Adds everything but prompts, words and calls to a builder."""

    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self._starts: dict[str, int] = {}
        """For each message's id, where its events start among the builder's."""
        self._first_kept = ""
        self._request = 0
        self._attached_path = ""
        self._to_prune: list[tuple[float, int, LoggedCall]] = []
        self._order = count()

    def begin_message(self, message: Record, time: float | None) -> None:
        self.prune(time or 0)
        self._starts[string(message, "id")] = len(self._builder.events)

    def add_part(self, part: Record, time: float | None) -> None:
        """Add a part that is neither text nor a call."""
        kind = part.get("type")
        if kind == "compaction":
            self._first_kept = string(part, "tail_start_id")
        elif kind in ("step-start", "step-finish"):
            self._request += kind == "step-start"
            add_tokens(self._builder, self._request, mapping(part, "tokens"), time)

    def add_synthetic_text(self, text: str, time: float | None) -> None:
        """Add text that the harness put in a prompt. A file comes as its name, then its text."""
        path, self._attached_path = self._attached_path, ""
        if read := _ATTACHED_READ.match(text):
            self._attached_path = string(parse_object(read[1]), "filePath")
        else:
            kind = AttachmentKind.FILE if path else AttachmentKind.NOTE
            self._builder.add_attachment(kind, text, time, path)

    def add_summary(self, text: str, time: float | None) -> None:
        start = self._starts.get(self._first_kept)
        self._builder.compact(time, () if start is None else self._builder.content(start), text)

    def note_call(self, call: LoggedCall, state: Record) -> None:
        """Remember when a call's reply was pruned. opencode writes that time into the call."""
        if pruned := timestamp(mapping(state, "time"), "compacted"):
            heapq.heappush(self._to_prune, (pruned, next(self._order), call))

    def prune(self, until: float) -> None:
        """Clear the replies that had been pruned by then."""
        builder, speaker = self._builder, self._builder.subagent
        while self._to_prune and self._to_prune[0][0] <= until:
            time, _, call = heapq.heappop(self._to_prune)
            builder.subagent = call.subagent
            builder.clear([call], time, replies_only=True)
        builder.subagent = speaker
