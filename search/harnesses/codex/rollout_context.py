"""Follows what a Codex thread's model was sent: messages, requests, compactions and rollbacks."""

import re

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, integer, mapping, mappings, string, text_parts
from grepglass.search.logs.history import Turns, compact_to, prompts_in
from grepglass.search.logs.session import AttachmentKind
from grepglass.search.logs.shells import shell_named

# The harness's own context travels as user messages.
_CONTEXT = re.compile(r"\s*(?:<(?:[a-z]+_[a-z_]+|skill)>|<hook_prompt\b|# AGENTS\.md instructions)")
_INSTRUCTIONS = re.compile(r"\s*(?:# AGENTS\.md instructions(?: for (.+))?|<user_instructions>)")
_AROUND_AN_IMAGE = re.compile(r"<image\b[^>]*>|</image>")
_USER_COMMAND = re.compile(r"\s*<user_shell_command>\s*<command>\s*(.*?)\s*</command>", re.DOTALL)
_CWD = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: (.+)")
_SHELL = re.compile(r"<shell>([^<\n]+)</shell>")
_QUICKEST_ANSWER_SECONDS = 0.5


class ThreadContext:
    """Adds everything but calls and replies to a builder."""

    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self._request = 0
        self._is_answering = False
        """Whether what the model writes next belongs to the latest request."""
        self._is_counted = False
        self._thread_total: Record = {}
        self._last_copied_at: float | None = None
        """The time of the latest record, for as long as a fork is copying its source's."""
        self.turns = Turns(builder)

    def begin_copy(self, time: float | None) -> None:
        """Note that the next records are copies, which a fork took from its source."""
        self._last_copied_at = time

    def note_time(self, time: float | None) -> None:
        """A fork writes its copies all at once, so the first wait for the model ends them."""
        if self._last_copied_at is not None:
            is_copy = time is not None and time - self._last_copied_at < _QUICKEST_ANSWER_SECONDS
            self._last_copied_at = time if is_copy else None

    def note_answer(self, time: float | None) -> None:
        """Call this before adding anything that the model wrote."""
        if not self._is_answering:
            self._start_request(time)

    def _start_request(self, time: float | None) -> None:
        self._request += 1
        self._is_answering, self._is_counted = True, False
        self._builder.add_request(self._request, time)

    def add_token_count(self, info: Record, time: float | None) -> None:
        """Count a request. Its count follows the answer, but came first in early releases."""
        usage, total = mapping(info, "last_token_usage"), mapping(info, "total_token_usage")
        sent = integer(usage, "input_tokens")
        # The last count is logged again whenever the rate limits change.
        if not sent or (total and total == self._thread_total):
            return
        self._thread_total = total
        if self._last_copied_at is not None:
            return  # The fork's source made this request.
        if self._is_counted or not self._is_answering:
            self._start_request(time)
        else:
            self._is_answering = False
        self._is_counted = True
        self._builder.add_request(self._request, time, sent, integer(usage, "output_tokens"))

    def add_message(self, item: Record, time: float | None) -> None:
        builder, role = self._builder, item.get("role")
        if role == "assistant":
            self.note_answer(time)
        else:
            self._is_answering = False
        parts = text_parts(item.get("content")) or []
        texts = [text for text in parts if not _AROUND_AN_IMAGE.fullmatch(text)]
        prompts = [text for text in texts if role == "user" and not _CONTEXT.match(text)]
        if prompts:
            self.turns.begin()
        for text in texts:
            if role == "assistant":
                builder.add_words(text, time)
            elif text in prompts:
                builder.add_prompt(text, time)
            else:
                self._add_context(text, time)

    def _add_context(self, text: str, time: float | None) -> None:
        builder = self._builder
        if instructions := _INSTRUCTIONS.match(text):
            path = f"{instructions[1]}/AGENTS.md" if instructions[1] else "AGENTS.md"
            builder.add_attachment(AttachmentKind.FILE, text, time, path)
        elif command := _USER_COMMAND.match(text):
            builder.add_attachment(AttachmentKind.COMMAND, text[command.end() :], time, command[1])
        elif text.startswith("<subagent_notification>"):
            builder.add_attachment(AttachmentKind.LATE_OUTPUT, text, time)
        else:
            builder.add_note(text, time)
            if not builder.cwd and (cwd := _CWD.search(text)):
                builder.cwd = cwd[1] or cwd[2]
            if not builder.shell and (shell := _SHELL.search(text)):
                builder.shell = shell_named(shell[1])

    def add_compaction(self, compaction: Record, time: float | None) -> None:
        """Note a compaction. Releases that do not log the new history kept only the prompts."""
        builder, summary = self._builder, string(compaction, "message")
        self._is_answering = False
        history = mappings(compaction, "replacement_history")
        if not history:
            builder.compact(time, prompts_in(builder), summary)
            return
        texts = (text for item in history for text in text_parts(item.get("content")) or ())
        for text in compact_to(builder, time, texts):
            if summary and summary in text:
                builder.add_attachment(AttachmentKind.SUMMARY, text, time)
            else:
                self._add_context(text, time)
