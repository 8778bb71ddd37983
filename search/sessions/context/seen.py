"""The one index of what each agent had of each file, at each call."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from grepglass.search.model import Row
from grepglass.search.sessions.context.alignment import TELLING_LENGTH, LineAligner
from grepglass.search.sessions.context.entries import Entry
from grepglass.search.sessions.context.mentions import Mention, Mentions, is_absolute
from grepglass.search.sessions.context.placing import Placer, Span
from grepglass.search.sessions.context.states import (
    RANKS,
    FileStates,
    HiddenMatch,
    LineState,
    Seen,
    Showing,
)
from grepglass.search.sessions.context.stays import Stay, Windows
from grepglass.search.sessions.log_paths import LogFolder, file_name
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.trees.files import SessionTree

_FILES_KEPT = 4096
_MOST_LINES = 1_000_000
_NO_TEXT = "\0"
"""It stands for a line that the log never shows, in a file that we do not have."""


class SeenIndex:
    """Paths are from the session's folder, and any thread may ask.

    `before=N` means just before call N, and None means as the session left things.
    """

    def __init__(
        self,
        folder: LogFolder,
        windows: Windows,
        tree: SessionTree | None,
        replays: Mapping[int, ReplaySummary],
        earlier: "SeenIndex | None" = None,
    ) -> None:
        """What `earlier` has worked out is used again, as far as it still holds."""
        self._folder, self._windows, self._tree, self._replays = folder, windows, tree, replays
        earlier = earlier if earlier and earlier._folder == folder else None
        self._lock: threading.RLock = earlier._lock if earlier else threading.RLock()
        self._known_mentions: Mentions = earlier._known_mentions if earlier else Mentions(folder)
        is_same_tree = earlier is not None and earlier._tree is tree
        self._placer: Placer = earlier._placer if earlier and is_same_tree else Placer(tree)
        self._mentions_of = lru_cache(_FILES_KEPT)(self._find_mentions)
        self._showings_in = lru_cache(_FILES_KEPT)(self._find_showings)
        self._states_of = lru_cache(_FILES_KEPT)(self._find_states)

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
                file = self._placer.aligner_for("".join(f"{line}\n" for line in lines))
            return self._states_of(path, moment, file)

    def of_row(
        self, row: Row, before: int | None = None, *, as_before: int | None = None
    ) -> LineState:
        """The state of a result: that of its line, or the best of its passage or its file."""
        if row.folder:
            inside = (p for p in self.paths(before) if p.startswith(row.path.rstrip("/") + "/"))
            states = [self.of(path, before).state for path in inside] or [self.rest(before)]
        elif row.line:
            if not self._may_hold(row):
                return self.rest(before)
            file = self.of(row.path, before, as_before=as_before)
            states = [file.at(line) for line in range(row.line, (row.end_line or row.line) + 1)]
        else:
            return self.of(row.path, before, as_before=as_before).state
        return min(states, key=lambda state: RANKS[state.seen])

    def paths(self, before: int | None = None) -> list[str]:
        """The project's files of which some line had reached a model, in order of name."""
        with self._lock:
            moment = self._moment(before)
            known = (path for path, first in self._first_mentions.items() if first <= moment)
            return [path for path in known if self.of(path, moment).showings]

    def moments_of(self, path: str) -> list[int]:
        """The calls before which the states of the file's lines may have changed."""
        with self._lock:
            stays = [self._stays[entry] for entry in self._mentions_of(path)]
            stays += self._writers.get(path, ())
            moments = {moment for stay in stays for moment in (stay.entered, stay.left) if moment}
            moments.update(match.call + 1 for match in self.hidden_matches.get(path, ()))
            return sorted(moments.union(moment for moment, _ in self._windows.gaps))

    def line_in(self, path: str, line: int, lines: Sequence[str], before: int | None) -> int | None:
        """The number that one of these `lines` of a file had at another moment, if it was there."""
        with self._lock:
            given = self._placer.aligner_for("".join(f"{each}\n" for each in lines))
            then = self._placer.version(path, self._moment(before))
            return self._placer.moved(line, given, then) if then else None

    def _may_hold(self, row: Row) -> bool:
        """A quick test that spares reading the many files which no entry is about."""
        with self._lock:
            is_named = self._mentions_of(row.path) or self._may_have_moved(row.path)
            return bool(is_named or self._mentions.holders_of(row.text.strip()))

    def _may_have_moved(self, path: str) -> bool:
        return path in self._writers or file_name(path) in self._exact_names

    def _moment(self, before: int | None) -> int:
        return min(before or self._windows.end, self._windows.end)

    def rest(self, before: int | None = None) -> LineState:
        """The state of a line that nothing in the log holds."""
        has_gap = any(moment <= self._moment(before) for moment, _ in self._windows.gaps)
        return LineState(Seen.UNKNOWN if has_gap else Seen.NEVER)

    def _find_states(self, path: str, moment: int, given: LineAligner | None) -> FileStates:
        file = given or self._as_logged(path, moment)
        showings = [s for s in self._showings_in(path, file) if s.stay.entered <= moment]
        for former in self._former_paths(path, file, moment):
            showings += (s for s in self._showings_in(former, file) if s.stay.entered <= moment)
        showings.sort(key=lambda showing: showing.stay.entered)
        doubts, rest = self._doubts(path, file, showings, moment), self.rest(moment)
        unplaced = [] if given else self._unplaced(path, moment)
        if unplaced:
            rest = LineState(Seen.UNKNOWN)
        lines = _line_states(len(file.lines), rest, doubts, showings, moment)
        hidden = {
            line: match
            for line, match in self._hidden_in(path, file, moment)
            if line <= len(lines) and not lines[line - 1].seen.was_shown
        }
        stays = [*(doubt.stay for doubt in doubts), *unplaced]
        gaps = (gap.reason for at, gap in self._windows.gaps if at <= moment)
        doubt = next(gaps, "")
        if stays:
            doubt = (
                f"It may be in {stays[0].entry.route}, which cannot be read as that file's lines."
            )
        return FileStates(path, lines, showings, stays, doubt, hidden, given is not None, rest)

    def _find_mentions(self, path: str) -> Mapping[Entry, Mention]:
        found = self._mentions.of(path)
        return {entry: mention for entry, mention in found.items() if entry in self._stays}

    def _find_showings(self, path: str, file: LineAligner) -> list[Showing]:
        """Every entry of the session that holds some of these lines."""
        showings, writers = [], self._writers.get(path, ())
        for stay in writers:
            assert stay.entry.call
            spans = self._placer.written(stay.entry.call, stay.entry.text, path, file)
            showings.append(Showing(stay, spans, is_written=True))
        for entry, mention in self._mentions_of(path).items():
            stay, spans = self._stays[entry], self._placer.shown(entry, mention, path, file)
            showings.append(Showing(stay, spans))
            # Where the tree shows no change, the edit's own text tells what it wrote.
            new = self._mentions.new_lines_in(entry)
            if new and not any(s.stay is stay and s.is_written and s.spans for s in showings):
                numbers = (n for span in spans for n in range(span.first, span.last + 1))
                own = [Span(n, n) for n in numbers if file.lines[n - 1] in new]
                showings.append(Showing(stay, own, is_written=True))
        return [showing for showing in showings if showing.spans]

    def _doubts(
        self, path: str, file: LineAligner, showings: Sequence[Showing], moment: int
    ) -> list[Showing]:
        """Lines that some text holds, where we cannot tell which file or which copy it shows."""
        spans: dict[Stay, list[Span]] = {}
        for text, indexes in file.places.items():
            for entry in self._mentions.holders_of(text):
                stay = self._stays.get(entry)
                if not stay or stay.entered > moment or entry.is_own:
                    continue
                own = (showing for showing in showings if showing.stay is stay)
                is_placed = any(each.span_of(index + 1) for each in own for index in indexes)
                if not (is_placed or self._is_in_another_file(text, stay, path)):
                    spans.setdefault(stay, []).extend(Span(i + 1, i + 1) for i in indexes)
        return [Showing(stay, own) for stay, own in spans.items()]

    def _is_in_another_file(self, text: str, stay: Stay, path: str) -> bool:
        others = (other for other in self._named_by.get(stay.entry, ()) if other != path)
        versions = (self._placer.version(other, stay.entered) for other in others)
        return any(version and text in version.places for version in versions)

    def _unplaced(self, path: str, moment: int) -> list[Stay]:
        """With no text to go by, the replies that may hold any of the file's lines."""
        mentions = self._mentions_of(path).items()
        vague = (e for e, m in mentions if m.loose or not all(x.first for x in m.excerpts))
        stays = (self._stays[entry] for entry in vague if not entry.is_own)
        return [stay for stay in stays if stay.entered <= moment]

    def _as_logged(self, path: str, moment: int) -> LineAligner:
        """A file that we do not have, as far as the numbered lines of the log give it."""
        known: dict[int, str] = {}
        for entry, mention in self._mentions_of(path).items():
            for excerpt in mention.excerpts if self._stays[entry].entered <= moment else ():
                if excerpt.first and excerpt.first < _MOST_LINES:
                    known.update(enumerate(excerpt.texts, excerpt.first))
                    known.update({excerpt.last: _NO_TEXT} if excerpt.last else {})
        last = min(max((number for number, text in known.items() if text), default=0), _MOST_LINES)
        lines = (known.get(number, _NO_TEXT) for number in range(1, last + 1))
        return self._placer.aligner_for("".join(f"{line}\n" for line in lines))

    def _former_paths(self, path: str, file: LineAligner, moment: int) -> Iterator[str]:
        """As for git, a file was moved from one that is gone, if it has most of that one's text."""
        if not self._tree or (self._tree.commits and self._placer.version(path, 1)):
            return
        is_later = self._placer.version(path, moment) is None
        if not (is_later or self._may_have_moved(path)):
            return
        for other in self._exact_paths:
            if other == path or (self._placer.version(other, moment) and not is_later):
                continue
            last = max(self._stays[entry].entered for entry in self._mentions_of(other)) - 1
            old = self._placer.version(other, max(min(last, moment), 1))
            if old is None and file_name(other) == file_name(path):
                old = self._as_logged(other, moment)
            telling = [text for text in old.places if len(text) >= TELLING_LENGTH] if old else []
            if sum(text in file.places for text in telling) * 2 > len(telling):
                yield other

    def _hidden_in(
        self, path: str, file: LineAligner, moment: int
    ) -> Iterable[tuple[int, HiddenMatch]]:
        found: dict[int, HiddenMatch] = {}
        for match in self.hidden_matches.get(path, ()):
            if match.call < moment and (number := match.hidden.line):
                then = self._placer.version(path, match.call) or file
                if line := self._placer.moved(number, then, file):
                    found.setdefault(line, match)
        return found.items()

    @cached_property
    def _mentions(self) -> Mentions:
        self._known_mentions.add(self._stays)
        return self._known_mentions

    @cached_property
    def _stays(self) -> Mapping[Entry, Stay]:
        return {stay.entry: stay for stay in self._windows.stays}

    @cached_property
    def _writers(self) -> Mapping[str, Sequence[Stay]]:
        """For each file, the arguments of the calls that changed it."""
        writers: dict[str, list[Stay]] = {}
        for stay in self._windows.stays:
            if self._tree and stay.entry.is_own and (call := stay.entry.call):
                for path in self._tree.changed_by(call.number):
                    writers.setdefault(path, []).append(stay)
        return writers

    @cached_property
    def hidden_matches(self) -> Mapping[str, Sequence[HiddenMatch]]:
        """By path and in call order, what verified searches matched and left out."""
        hidden: dict[str, list[HiddenMatch]] = {}
        for number, replay in sorted(self._replays.items()):
            for path, lines in replay.hidden_lines.items() if replay.verified else ():
                hidden.setdefault(path, []).extend(HiddenMatch(number, line) for line in lines)
        return {path: own for path, own in hidden.items() if own}

    @cached_property
    def _exact_paths(self) -> Sequence[str]:
        inside = (path for path in self._mentions.exact_paths if not is_absolute(path))
        return [path for path in inside if self._mentions_of(path)]

    @cached_property
    def _exact_names(self) -> frozenset[str]:
        return frozenset(map(file_name, self._exact_paths))

    @cached_property
    def _candidates(self) -> Sequence[str]:
        """The project's files that any entry may show."""
        paths = {*self._exact_paths, *self._writers}
        if self._tree:
            paths |= self._mentions.named_among(self._tree.paths(None))
            paths |= self._mentions.named_among(self._tree.paths(1))
        return sorted(paths)

    @cached_property
    def _first_mentions(self) -> Mapping[str, int]:
        moments = ((path, self.moments_of(path)) for path in self._candidates)
        return {path: own[0] for path, own in moments if own}

    @cached_property
    def _named_by(self) -> Mapping[Entry, Sequence[str]]:
        named: dict[Entry, list[str]] = {}
        for path in self._candidates:
            for entry in self._mentions_of(path):
                named.setdefault(entry, []).append(path)
        return named


def _line_states(
    count: int, rest: LineState, doubts: Sequence[Showing], showings: Sequence[Showing], moment: int
) -> list[LineState]:
    """Paints the worst states first, and of equal ones the latest first."""
    painted = [(LineState(Seen.UNKNOWN, call=_call_of(d.stay)), d.spans) for d in doubts]
    painted += [(_state_given_by(each.stay, moment), each.spans) for each in reversed(showings)]
    painted.sort(key=lambda pair: (-RANKS[pair[0].seen], pair[0].forgotten_at or 0))
    lines = [rest] * count
    for state, spans in painted:
        for first, last, _ in spans:
            lines[first - 1 : last] = [state] * (last - first + 1)
    for showing in showings:
        for first, last, _ in showing.spans if showing.is_written else ():
            written = {
                state: state._replace(written=True) for state in set(lines[first - 1 : last])
            }
            lines[first - 1 : last] = map(written.__getitem__, lines[first - 1 : last])
    return lines


def _state_given_by(stay: Stay, moment: int) -> LineState:
    if stay.entry.subagent:
        return LineState(Seen.SUBAGENT, call=_call_of(stay))
    if stay.left is not None and stay.left <= moment:
        return LineState(Seen.FORGOTTEN, call=_call_of(stay), forgotten_at=stay.left)
    return LineState(Seen.IN_CONTEXT, call=_call_of(stay))


def _call_of(stay: Stay) -> int | None:
    return call.number if (call := stay.entry.call) else None
