"""Answers whether the agent saw a file, a line, or the places that hold a piece of text."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.explain.target import find_target, split_target
from grepglass.search.harnesses.registry import DEFAULT
from grepglass.search.model import Call, Row
from grepglass.search.scope.definitions import defined_names
from grepglass.search.scope.file_roles import role_of
from grepglass.search.scope.text import line_text
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.entries import Entry
from grepglass.search.sessions.context.places import FilePlace, FindClosest, NearCall, lines_in
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.showings import Showing
from grepglass.search.sessions.context.states import FileStates, LineState, Seen, reservations
from grepglass.search.sessions.context.stays import Windows
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.shown import LineRange, ranges_text
from grepglass.search.sessions.trees.files import SessionTree
from grepglass.search.words import counted

_MOST_CLOSEST = 5
_LARGEST_FILE = 8 * 1024 * 1024
_COLUMN = re.compile(r"^(\S+\.[A-Za-z]\w*:\d+):\d+:?$")
"""A place as compilers print it."""
_SEVERAL_LINES = re.compile(r"\S+\.[A-Za-z]\w*:\d+-\d+")
_LOOKS_LIKE_A_PATH = re.compile(r"\S*/\S*|\S*\.[a-z]{1,5}")


class TextPlace(NamedTuple):
    """A line that holds the text that was asked about."""

    path: str
    line: int
    state: LineState


@dataclass(frozen=True, slots=True)
class TargetAnswer:
    path: str
    """For a piece of text, this is the best place to open, or is empty."""
    line: int | None
    sentence: str
    state: Seen
    ranges: Sequence[LineRange] = ()
    """All the lines of the file that the agent saw."""
    shown_by: Sequence[AuditedCall] = ()
    closest: Sequence[NearCall] = ()
    unknown: Sequence[AuditedCall] = ()
    """The calls that may have shown it, though the log does not settle that."""
    text: str | None = None
    """The target, if it was a piece of text."""
    places: Sequence[TextPlace] | None = None
    """For a piece of text, the lines that held it when the session ended, unseen ones first."""

    @property
    def seen(self) -> bool:
        """Whether any of it reached a model."""
        return self.state.was_shown

    @property
    def places_seen(self) -> int | None:
        return None if self.places is None else sum(p.state.seen.was_shown for p in self.places)


@dataclass(frozen=True, slots=True)
class TargetQuestion:
    folder: LogFolder
    windows: Windows
    seen: SeenIndex
    tree: SessionTree | None
    today: Engine | None
    find_closest: FindClosest
    cancel: CancelToken

    def answer(self, target: str, as_before: int | None = None) -> TargetAnswer:
        """`target` is `path[:line]`, or else any text.

        A line counts in today's file, or in the file as it was before the call `as_before`.
        """
        name, line = split_target(_COLUMN.sub(r"\1", target))
        if not name.strip() or line == 0 or "\n" in target or _SEVERAL_LINES.fullmatch(target):
            message = "give a path, path:line or text from one line; lines count from 1"
            raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
        path = self.folder.shown(name)
        if self.today and os.path.isabs(path):
            path = self.today.roots.display(path)
        if not line and (inside := self._files_in(path)):
            return self._about_folder(path, inside)
        place, absence = self._located(FilePlace(path, line), as_before)
        file = self.seen.of(path, lines=place.lines)
        is_known = (self.today and not absence) or file.showings or self._listings_of(path)
        is_like_a_path = _LOOKS_LIKE_A_PATH.fullmatch(name)
        if not (is_known or (line and is_like_a_path)):
            answer = self._about_text(target)
            if answer.seen or answer.path or not is_like_a_path:
                return answer
        return self._about_place(place, file, absence)

    def _files_in(self, folder: str) -> list[str]:
        paths = self.tree.paths(None) if self.tree else self.seen.paths()
        return [path for path in paths if path.startswith(f"{folder}/")]

    def _about_folder(self, folder: str, files: Sequence[str]) -> TargetAnswer:
        shown = len(set(files).intersection(self.seen.paths()))
        state = self.seen.of_row(Row(folder, folder=True)).seen
        sentence = f"The agent saw some of {counted(shown, 'file')} in {folder}/"
        sentence += f", which has {len(files):,}." if self.tree else "."
        if not shown and state is Seen.UNKNOWN:
            sentence = f"Whether the agent saw any file in {folder}/ is unknown."
        return TargetAnswer(folder, None, sentence, state)

    def _located(self, place: FilePlace, as_before: int | None) -> tuple[FilePlace, str]:
        """The place with its file's lines, or else with the reason why no tree has it."""
        if as_before and (found := self._in_the_past(place, as_before)):
            return found, ""
        if not self.today:
            return place, ""
        try:
            find_target(str(place), self.today.roots, self.cancel)
        except GrepglassError as error:
            # A file that is gone today may have been there during the session.
            found = self._in_the_past(place, None) or self._in_the_past(place, 1)
            return (found, "") if found else (place, f" In this tree, {error.message}.")
        return replace(place, lines=_lines_of(place.path, self.today, self.cancel)), ""

    def _in_the_past(self, place: FilePlace, before: int | None) -> FilePlace | None:
        lines = lines_in(self.tree.text_of(place.path, before)) if self.tree else None
        return replace(place, lines=lines) if lines and (place.line or 1) <= len(lines) else None

    def _about_place(self, place: FilePlace, file: FileStates, absence: str) -> TargetAnswer:
        line = place.line
        state = file.at(line) if line else file.state
        showings = [each for each in file.showings if not line or each.span_of(line)]
        answer = TargetAnswer(place.path, line, "", state.seen, file.ranges)
        if showings:
            sentence = _how_it_was_seen(place, file, state, showings)
            calls = _calls_of(showing.stay.entry for showing in showings)
            return replace(answer, sentence=sentence, shown_by=calls)
        if not line and (listings := self._listings_of(place.path)):
            sentence = f"The agent saw only the name {place}, first in call {listings[0].number}."
            return replace(answer, sentence=sentence, shown_by=listings)
        unknown = self._doubted_calls(file) if state.seen is Seen.UNKNOWN else []
        sentence = f"The agent never saw {place}."
        if state.seen is Seen.UNKNOWN:
            sentence = f"Whether the agent saw {place} is unknown. {file.doubt}"
        if file.ranges:
            sentence += f" Of that file it saw {ranges_text(file.ranges)}."
        closest = self.find_closest(place, _MOST_CLOSEST)
        return replace(answer, sentence=sentence + absence, closest=closest, unknown=unknown)

    def _about_text(self, text: str) -> TargetAnswer:
        entries = [stay.entry for stay in self.windows.stays if _shows_text(stay.entry, text)]
        places = self._places_of(text)
        answer = TargetAnswer("", None, "", Seen.NEVER, text=text, places=places)
        answer = replace(answer, shown_by=_calls_of(iter(entries)))
        if places:
            return self._about_places(answer, places, entries)
        if entries:
            rows = entries[0].call.rows if entries[0].call else None
            row = next((row for row in rows or () if text in row.text), Row(""))
            where = f", at {FilePlace(row.path, row.line)}" if row.path else ""
            who, state = "The agent", Seen.IN_CONTEXT
            if all(entry.subagent for entry in entries):
                who, state = f"Only a subagent ({entries[0].subagent})", Seen.SUBAGENT
            sentence = f"{who} saw “{text}”, first in {entries[0].route}{where}."
            sentence += "" if places is None else " No file held it when the session ended."
            return replace(answer, path=row.path, line=row.line, sentence=sentence, state=state)
        if self.windows.gaps:
            sentence = (
                f"Whether the agent saw “{text}” is unknown. {self.windows.gaps[0][1].reason}"
            )
            return replace(answer, sentence=sentence, state=Seen.UNKNOWN)
        held = "" if places is None else " No file held it either."
        return replace(answer, sentence=f"The agent never saw “{text}”.{held}")

    def _about_places(
        self, answer: TargetAnswer, places: Sequence[TextPlace], entries: Sequence[Entry]
    ) -> TargetAnswer:
        """Answer for a text that several lines hold, with details of the first of `places`.

        That is a line which the agent missed, if there is one.
        """
        assert self.tree
        first, text = places[0], answer.text
        place = FilePlace(first.path, first.line, lines_in(self.tree.text_of(first.path, None)))
        there = self._about_place(place, self.seen.of(first.path), "")
        states = [each.state.seen for each in places]
        state = next(seen for seen in Seen if seen in states)
        seen = sum(each.was_shown for each in states)
        sentence = f"The agent saw {seen:,} of the {len(places):,} places that hold “{text}”."
        if len(places) == 1:
            sentence = f"One place holds “{text}”. {there.sentence}"
        else:
            sentence = " ".join([sentence, *reservations(states)])
        if entries and not seen:
            sentence += f" It met the text elsewhere, first in {entries[0].route}."
        return replace(
            there,
            sentence=sentence,
            state=state,
            shown_by=answer.shown_by,
            text=text,
            places=places,
        )

    def _places_of(self, text: str) -> list[TextPlace] | None:
        """Hidden and ignored files count too. It is None if the files cannot be searched."""
        if not self.tree:
            return None
        engine = self.tree.files_at(None, self.cancel, is_lasting=False).engine.using(DEFAULT)
        reply = engine.call(Call("grep", {"pattern": text, "literal": True}), cancel=self.cancel)
        if reply.error or reply.groups is None:
            return None
        hidden = (group.rows(cancel=self.cancel) for group in reply.groups)
        rows = (row for row in chain(reply.results, *hidden) if ".git" not in row.path.split("/"))
        found = [(row, self.seen.of_row(row)) for row in rows]

        def order(pair: tuple[Row, LineState]) -> tuple[bool, int, bool, str, int]:
            row, state = pair
            names = defined_names(row.text.encode(errors="replace") + b"\n")
            defines = any(name.decode(errors="replace") in text for name in names)
            role = role_of(row.path, b"")
            return state.seen.was_shown, role, not defines, row.path, row.line or 0

        return [
            TextPlace(row.path, row.line or 1, state) for row, state in sorted(found, key=order)
        ]

    def _listings_of(self, path: str) -> list[AuditedCall]:
        calls = _calls_of(stay.entry for stay in self.windows.stays)
        return [call for call in calls if call.may_show(path) and path in call.shown.paths]

    def _doubted_calls(self, file: FileStates) -> list[AuditedCall]:
        """The calls that may have shown the file, or that started a subagent with no log."""
        calls = _calls_of(stay.entry for stay in self.windows.stays)
        before_gaps = [calls[moment - 2] for moment, _ in self.windows.gaps if moment > 1]
        return _calls_of(stay.entry for stay in file.doubts) or before_gaps


def _lines_of(path: str, engine: Engine, cancel: CancelToken) -> list[str] | None:
    """None if the file is not text, or is too large to compare by its text."""
    try:
        file = engine.open(path)
    except GrepglassError:
        return None
    return list(map(line_text, file.lines(cancel=cancel))) if file.size <= _LARGEST_FILE else None


def _calls_of(entries: Iterator[Entry]) -> list[AuditedCall]:
    return list(dict.fromkeys(call for entry in entries if (call := entry.call)))


def _shows_text(entry: Entry, text: str) -> bool:
    """Whether an entry showed the text to the agent.

    The agent's own words do not count, nor does a reply that merely echoes its pattern.
    """
    if entry.is_own or text not in entry.text:
        return False
    if (call := entry.call) and call.kind and call.rows is not None:
        return any(text in row.text or text in row.path for row in call.rows)
    return True


def _how_it_was_seen(
    place: FilePlace, file: FileStates, state: LineState, showings: Sequence[Showing]
) -> str:
    what = str(place) if place.line else f"{ranges_text(file.ranges)} of {place}"
    own = [showing for showing in showings if not showing.stay.entry.subagent]
    first = (own or showings)[0]
    entry, span = first.stay.entry, first.span_of(place.line or 0)
    who = "The agent" if own else f"Only a subagent ({entry.subagent})"
    if place.line and state.written and first.stay.entry.is_own:
        sentence = f"{who} wrote {what}, in {entry.route}."
    else:
        then = span and place.line and span.shown_as and span.shown_as + place.line - span.first
        moved = f", where it was line {then}" if then and then != place.line else ""
        sentence = f"{who} saw {what}, first in {entry.route}{moved}."
    if state.forgotten_at:
        sentence += f" That left its context before call {state.forgotten_at}."
    return sentence
