"""Answers whether the agent ever saw a file, a line or a piece of text."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.explain.target import find_target, split_target
from grepglass.search.harnesses.registry import DEFAULT
from grepglass.search.model import Call, Row
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.closest import ClosestCalls, FilePlace, NearCall, lines_of
from grepglass.search.sessions.findings.coverage import Coverage, LineShown
from grepglass.search.sessions.findings.missed_matches import (
    category_of,
    hidden_matches,
    names_defined,
)
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.replay.replayer import Replayer
from grepglass.search.sessions.shown import LineRange, merged, ranges_text
from grepglass.search.words import counted

_MOST_CLOSEST = 5
_COMPARED_START = 40
"""Terminals wrap long lines, so only this much of a line is looked for in unparsed output."""
_LOOKS_LIKE_A_PATH = re.compile(r"\S*/\S*|\S*\.[a-z]{1,5}")


@dataclass(frozen=True, slots=True)
class Inquiry:
    path: str
    """For a piece of text, this is where the agent saw it or missed it, or is empty."""
    line: int | None
    sentence: str
    ranges: Sequence[LineRange] = ()
    """All the lines of the file that the agent saw."""
    shown_by: Sequence[AuditedCall] = ()
    closest: Sequence[NearCall] = ()
    unknown: Sequence[AuditedCall] = ()
    """The calls that may have shown it, but whose replies cannot be read as lines."""
    text: str | None = None
    """The target, if it was a piece of text."""

    @property
    def seen(self) -> bool:
        return bool(self.shown_by)


@dataclass(frozen=True, slots=True)
class Inquirer:
    folder: LogFolder
    coverage: Coverage
    replayer: Replayer | None
    today: Engine | None
    cancel: CancelToken

    def about(self, target: str, as_at: AuditedCall | None = None) -> Inquiry:
        """`target` is `path[:line]`, or else any text.

        A line counts in today's file, or in the file as it was at the call `as_at`.
        """
        name, line = split_target(target)
        if not name.strip() or line == 0:
            message = "give a path, path:line or a piece of text; lines count from 1"
            raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
        path = self.folder.shown(name)
        if self.today and os.path.isabs(path):
            path = self.today.roots.display(path)
        place, absence = self._located(FilePlace(path, line), as_at)
        is_known = (self.today and not absence) or self.coverage.showings(path)
        is_like_a_path = _LOOKS_LIKE_A_PATH.fullmatch(name)
        if not (is_known or (line and is_like_a_path)):
            inquiry = self._about_text(target)
            if inquiry.seen or inquiry.path or not is_like_a_path:
                return inquiry
        return self._about_place(place, absence)

    def _located(self, place: FilePlace, as_at: AuditedCall | None) -> tuple[FilePlace, str]:
        """The place with its file's lines, or else with the reason why no tree has it."""
        absence = ""
        # A file that is gone today may have been there when the session ended.
        last = self.coverage.calls[-1:] if _LOOKS_LIKE_A_PATH.fullmatch(place.path) else ()
        for call in (as_at, *last):
            if not (engine := self._engine_at(call)):
                break
            try:
                find_target(str(place), engine.roots, self.cancel)
            except GrepglassError as error:
                absence = absence or f" In this tree, {error.message}."
            else:
                return replace(place, lines=lines_of(place.path, engine, self.cancel)), ""
        return place, absence

    def _engine_at(self, call: AuditedCall | None) -> Engine | None:
        if call and self.replayer:
            return self.replayer.files_at(call, self.cancel).engine
        return self.today

    def _about_place(self, place: FilePlace, absence: str = "") -> Inquiry:
        shown = self.coverage.lines_shown(place.path, place.lines)
        ranges = merged((number, number) for number in shown)
        if showings := shown.get(place.line, []) if place.line else self._file_shown(place, shown):
            calls = list(dict.fromkeys(each.call for each in showings))
            return Inquiry(place.path, place.line, _seen(place, ranges, showings), ranges, calls)
        start = place.text.strip()[:_COMPARED_START]
        unknown = [call for call in self.coverage.unknown(place.path) if start in call.text]
        sentence = f"The agent never saw {place}."
        if unknown:
            replies = counted(len(unknown), "reply", "replies")
            sentence = (
                f"Whether the agent saw {place} is unknown: {replies} cannot be read as lines."
            )
        if ranges:
            sentence += f" Of that file it saw {ranges_text(ranges)}."
        finder = ClosestCalls(self.coverage, None if absence else self.replayer, self.cancel)
        closest = finder.to(place, _MOST_CLOSEST)
        return Inquiry(place.path, place.line, sentence + absence, ranges, (), closest, unknown)

    def _file_shown(self, place: FilePlace, shown: dict[int, list[LineShown]]) -> list[LineShown]:
        calls = {call for call, _ in self.coverage.showings(place.path)}
        calls.update(each.call for showings in shown.values() for each in showings)
        return [LineShown(call, None) for call in self.coverage.calls if call in calls]

    def _about_text(self, text: str) -> Inquiry:
        if calls := [call for call in self.coverage.calls if _shows_text(call, text)]:
            row = next((row for row in calls[0].rows or () if text in row.text), Row(""))
            first = f"first in call {calls[0].number}"
            where = f", at {FilePlace(row.path, row.line)}" if row.path else ""
            count = counted(len(calls), "reply", "replies")
            sentence = f"{_who(calls)} saw “{text}” in {count}, {first}{where}."
            ranges = self.coverage.ranges(row.path) if row.path else ()
            return Inquiry(row.path, row.line, sentence, ranges, calls, text=text)
        sentence = f"The agent never saw “{text}”."
        if not (engine := self._engine_at(next(reversed(self.coverage.calls), None))):
            return Inquiry("", None, sentence, text=text)
        if not (found := self._best_match(text, engine)):
            return Inquiry("", None, f"{sentence} No file held it either.", text=text)
        place = FilePlace(found.path, found.line, lines_of(found.path, engine, self.cancel))
        closest = ClosestCalls(self.coverage, self.replayer, self.cancel).to(place, _MOST_CLOSEST)
        ranges = self.coverage.ranges(place.path, place.lines)
        sentence += f" It was at {place}."
        return Inquiry(place.path, place.line, sentence, ranges, closest=closest, text=text)

    def _best_match(self, text: str, engine: Engine) -> Row | None:
        """A definition in the project's own code, if there is one."""
        search = Call("grep", {"pattern": text, "literal": True})
        reply = engine.using(DEFAULT).call(search, cancel=self.cancel)
        hidden = (miss.row for miss in hidden_matches(reply.groups or (), self.cancel))

        def unlikeliness(row: Row) -> tuple[int, bool]:
            is_definition = any(name in text.lower() for name in names_defined(row.text))
            return category_of(row.path), not is_definition

        return min((*reply.results, *hidden), key=unlikeliness, default=None)


def _shows_text(call: AuditedCall, text: str) -> bool:
    """A reply that only echoes the pattern, or confirms the agent's own edit, shows nothing."""
    if text not in call.text or not (call.kind or call.command):
        return False
    if call.kind and call.rows is not None:
        return any(text in row.text or text in row.path for row in call.rows)
    return True


def _seen(place: FilePlace, ranges: Sequence[LineRange], showings: Sequence[LineShown]) -> str:
    what, first = str(place), showings[0]
    if not place.line:
        what = f"{ranges_text(ranges)} of {place}" if ranges else f"only the name {place}"
    moved = f", where it was line {first.number}" if first.number not in (None, place.line) else ""
    who = _who([each.call for each in showings])
    return f"{who} saw {what}, first in call {first.call.number}{moved}."


def _who(calls: Sequence[AuditedCall]) -> str:
    if any(call.logged.subagent is None for call in calls):
        return "The agent"
    return f"Only a subagent ({calls[0].logged.subagent})"
