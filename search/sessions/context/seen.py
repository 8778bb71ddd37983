"""The one index of what each agent had of each file, at each call."""

import os
import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from grepglass.search.model import Row
from grepglass.search.sessions.context.alignment import LineAligner
from grepglass.search.sessions.context.mentions import AT_MENTION, MentionIndex
from grepglass.search.sessions.context.placing import Placer
from grepglass.search.sessions.context.showings import FILES_KEPT, Showing, Showings
from grepglass.search.sessions.context.states import RANKS, FileStates, HiddenMatch, LineState, Seen
from grepglass.search.sessions.context.stays import Stay, Windows
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.trees.files import SessionTree

_INSTRUCTION_FILE = re.compile(
    r"(?:.*/)?(?:AGENTS|CLAUDE|GEMINI|QWEN)(?:\.local|\.override)?\.md"
    r"|\.claude/rules/.*\.md|\.github/copilot-instructions\.md"
)
_IMPORTING_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "GEMINI.md", "QWEN.md")


class SeenIndex:
    """Paths are from the session's folder, and any thread may ask.

    `before=N` means just before call N, and None means as the session left things.
    """

    def __init__(
        self,
        folder: LogFolder,
        root: str | None,
        windows: Windows,
        tree: SessionTree | None,
        replays: Mapping[int, ReplaySummary],
        earlier: "SeenIndex | None" = None,
    ) -> None:
        """`root` is the local checkout. What `earlier` worked out is used again, if it holds."""
        self._root = root
        self._folder, self._windows, self._tree, self._replays = folder, windows, tree, replays
        earlier = earlier if earlier and earlier._folder == folder else None
        self._lock: threading.RLock = earlier._lock if earlier else threading.RLock()
        self._mentions: MentionIndex = earlier._mentions if earlier else MentionIndex(folder)
        self._placer: Placer = Placer(tree, earlier._placer if earlier else None)
        self._states_of = lru_cache(FILES_KEPT)(self._find_states)
        self._known_showings: Showings | None = None
        if earlier and earlier._tree is tree and earlier._windows is windows:
            self._known_showings = earlier._known_showings

    def of(
        self,
        path: str,
        before: int | None = None,
        *,
        lines: Sequence[str] | None = None,
        as_before: int | None = None,
    ) -> FileStates:
        """The state then of each line of a file.

        The lines are those of that moment, or those of the moment `as_before`, or these `lines`.
        """
        with self._lock:
            moment = self._moment(before)
            if lines is None:
                file = self._placer.version(path, as_before or moment)
            else:
                file = self._placer.aligner_of(lines)
            return self._states_of(path, moment, file)

    def of_row(self, row: Row, before: int | None = None) -> LineState:
        """The state of a result: that of its line, or the best of its passage, file or folder."""
        if row.folder:
            inside = (p for p in self.paths(before) if p.startswith(row.path.rstrip("/") + "/"))
            states = [self.of(path, before).state for path in inside] or [self.rest(before)]
        elif not row.line:
            states = [self.of(row.path, before).state]
        elif self._may_hold(row):
            file = self.of(row.path, before)
            states = [file.at(line) for line in range(row.line, (row.end_line or row.line) + 1)]
        else:
            states = [self.rest(before)]
        return min(states, key=lambda state: RANKS[state.seen])

    def paths(self, before: int | None = None) -> list[str]:
        """The project's files of which some line had reached a model, in order of name."""
        with self._lock:
            moment = self._moment(before)
            named = (path for path, first in self._first_moments.items() if first <= moment)
            return [path for path in named if self.of(path, moment).showings]

    def named_among(self, paths: Iterable[str]) -> list[str]:
        """Those of these files that the log names, or that a harness may send as instructions."""
        with self._lock:
            named = self._first_moments
        return [path for path in paths if path in named or self._is_instructions(path)]

    def rest(self, before: int | None = None) -> LineState:
        """The state of a line that nothing in the log holds."""
        return LineState(Seen.UNKNOWN if self._gap_by(self._moment(before)) else Seen.NEVER)

    def moments_of(self, path: str) -> list[int]:
        """The calls before which the states of the file's lines may have changed."""
        with self._lock:
            stays = [*self._showings.stays_about(path), *self.of(path).doubts]
        moments = {moment for stay in stays for moment in stay.moments}
        moments.update(match.call + 1 for match in self.hidden_matches.get(path, ()))
        return sorted(moments.union(moment for moment, _ in self._windows.gaps))

    def line_in(self, path: str, line: int, lines: Sequence[str], before: int | None) -> int | None:
        """The number that one of these `lines` of a file had at another moment, if it was there."""
        with self._lock:
            then = self._placer.version(path, self._moment(before))
            return self._placer.moved(line, self._placer.aligner_of(lines), then) if then else None

    @cached_property
    def hidden_matches(self) -> Mapping[str, Sequence[HiddenMatch]]:
        """By path and in call order, what verified searches matched and left out."""
        hidden: dict[str, list[HiddenMatch]] = {}
        for number, replay in sorted(self._replays.items()):
            for path, lines in replay.hidden_lines.items() if replay.verified else ():
                hidden.setdefault(path, []).extend(HiddenMatch(number, line) for line in lines)
        return {path: own for path, own in hidden.items() if own}

    @property
    def _showings(self) -> Showings:
        if not self._known_showings:
            self._known_showings = Showings(
                self._windows.stays, self._root, self._tree, self._mentions, self._placer
            )
        return self._known_showings

    @cached_property
    def _first_moments(self) -> Mapping[str, int]:
        about = self._showings.stays_about
        return {path: min(stay.entered for stay in about(path)) for path in self._showings.paths}

    def _moment(self, before: int | None) -> int:
        return min(before or self._windows.end, self._windows.end)

    def _gap_by(self, moment: int) -> str:
        return next((gap.reason for at, gap in self._windows.gaps if at <= moment), "")

    def _is_instructions(self, path: str) -> bool:
        return bool(_INSTRUCTION_FILE.fullmatch(path)) or path in self._imported_instructions

    @cached_property
    def _imported_instructions(self) -> frozenset[str]:
        """The files that instructions take in by writing `@docs/style.md`."""
        texts = {path: self._tree and self._tree.text_of(path, 1) for path in _IMPORTING_FILES}
        return frozenset(
            os.path.normpath(os.path.join(os.path.dirname(path), name))
            for path, text in texts.items()
            for name in AT_MENTION.findall(text or "")
        )

    def _may_hold(self, row: Row) -> bool:
        with self._lock:
            return self._is_instructions(row.path) or self._showings.may_hold(row.path, row.text)

    def _find_states(self, path: str, moment: int, given: LineAligner | None) -> FileStates:
        file = given or self._showings.as_logged(path, moment)
        showings, doubts = (
            self._showings.of(path, file, moment),
            self._showings.doubts(path, file, moment),
        )
        unnumbered = [] if given else self._showings.unnumbered(path, moment)
        doubt = self._gap_by(moment)
        if self._is_instructions(path):
            doubt = "Harnesses send this file to the model as instructions, often with no record."
        rest = LineState(Seen.UNKNOWN if doubt or unnumbered else Seen.NEVER)
        if stays := [*(each.stay for each in doubts), *unnumbered]:
            route = stays[0].entry.route
            doubt = f"It may be in {route}, which cannot be read as that file's lines."
        lines = _line_states(len(file.lines), rest, doubts, showings, moment)
        hidden = {
            line: match
            for line, match in self._hidden_in(path, file, moment).items()
            if not lines[line - 1].seen.was_shown
        }
        return FileStates(path, lines, showings, stays, doubt, hidden, given is not None, rest)

    def _hidden_in(self, path: str, file: LineAligner, moment: int) -> Mapping[int, HiddenMatch]:
        found: dict[int, HiddenMatch] = {}
        for match in self.hidden_matches.get(path, ()):
            if match.call < moment and (number := match.hidden.line):
                then = self._placer.version(path, match.call) or file
                if line := self._placer.moved(number, then, file):
                    found.setdefault(line, match)
        return found


def _line_states(
    count: int, rest: LineState, doubts: Sequence[Showing], showings: Sequence[Showing], moment: int
) -> list[LineState]:
    """Give each line its best state. Of equal states, the earliest showing wins."""
    painted = [(LineState(Seen.UNKNOWN, call=_call_of(d.stay)), d.spans) for d in doubts]
    painted += [(_state_given_by(each.stay, moment), each.spans) for each in reversed(showings)]
    painted.sort(key=lambda pair: (-RANKS[pair[0].seen], pair[0].forgotten_at or 0))
    lines = [rest] * count
    for state, spans in painted:
        for first, last, _ in spans:
            lines[first - 1 : last] = [state] * (last - first + 1)
    for first, last, _ in (span for each in showings if each.is_written for span in each.spans):
        own = lines[first - 1 : last]
        as_written = {state: state._replace(written=True) for state in set(own)}
        lines[first - 1 : last] = [as_written[state] for state in own]
    return lines


def _state_given_by(stay: Stay, moment: int) -> LineState:
    if stay.entry.subagent:
        return LineState(Seen.SUBAGENT, call=_call_of(stay))
    if left := stay.forgotten_at(moment):
        return LineState(Seen.FORGOTTEN, call=_call_of(stay), forgotten_at=left)
    return LineState(Seen.IN_CONTEXT, call=_call_of(stay))


def _call_of(stay: Stay) -> int | None:
    return call.number if (call := stay.entry.call) else None
