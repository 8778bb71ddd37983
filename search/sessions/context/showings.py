"""Which entries of a session hold which lines of a file, at any time."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.roots import is_under
from grepglass.search.sessions.context.alignment import LineAligner
from grepglass.search.sessions.context.entries import Entry, Filler
from grepglass.search.sessions.context.loose_lines import Division
from grepglass.search.sessions.context.mentions import Mention, MentionIndex, is_absolute
from grepglass.search.sessions.context.placing import Placer, Span
from grepglass.search.sessions.context.stays import Stay
from grepglass.search.sessions.log_paths import file_name
from grepglass.search.sessions.trees.files import SessionTree

FILES_KEPT = 4096
_MOST_LINES = 1_000_000
_NO_TEXT = "\0"
"""It stands for a line that the log never shows, in a file that we do not have."""


class Showing(NamedTuple):
    """The lines of a file that one entry holds."""

    stay: Stay
    spans: Sequence[Span]
    is_written: bool = False

    def span_of(self, line: int) -> Span | None:
        return next((span for span in self.spans if span.first <= line <= span.last), None)


class Showings:
    """One thread at a time may use it."""

    def __init__(
        self,
        stays: Sequence[Stay],
        root: str | None,
        tree: SessionTree | None,
        mentions: MentionIndex,
        placer: Placer,
    ) -> None:
        self._stays = {stay.entry: stay for stay in stays}
        self._root, self._tree, self._mentions, self._placer = root, tree, mentions, placer
        mentions.add(self._stays)
        self._mentions_of = lru_cache(None)(self._find_mentions)
        self._loose_in = lru_cache(None)(self._divide_loose_lines)
        self._vacated_by = lru_cache(None)(self._find_vacated)
        self._doubts_about = lru_cache(FILES_KEPT)(self._find_doubts)
        self._under_one_name = lru_cache(FILES_KEPT)(self._find_showings)

    def of(self, path: str, file: LineAligner, moment: int) -> list[Showing]:
        """The showings of a version of the file until then, under any of its names, in order."""
        others = (*self._former_paths(path, file, moment), *self._links.get(path, ()))
        names = dict(self._moves_to(path, moment)) | dict.fromkeys((path, *others), moment)
        found = (
            showing
            for name, until in names.items()
            for showing in self._under_one_name(name, file)
            if showing.stay.entered <= until
        )
        return sorted(found, key=lambda showing: showing.stay.entered)

    def doubts(self, path: str, file: LineAligner, moment: int) -> list[Showing]:
        """The lines that a text holds, where we cannot tell which file or which copy it quotes."""
        return [each for each in self._doubts_about(path, file) if each.stay.entered <= moment]

    def unnumbered(self, path: str, moment: int) -> list[Stay]:
        """The entries that mention the file with no line numbers, and so may hold any line."""
        mentions = self._mentions_of(path).items()
        vague = (e for e, m in mentions if m.loose or not all(x.first for x in m.excerpts))
        stays = (self._stays[entry] for entry in vague if not entry.is_own)
        return [stay for stay in stays if stay.entered <= moment]

    def as_logged(self, path: str, moment: int) -> LineAligner:
        """Piece together a file that we do not have, from the numbered lines in the log."""
        known: dict[int, str] = {}
        for entry, mention in self._mentions_of(path).items():
            for excerpt in mention.excerpts if self._stays[entry].entered <= moment else ():
                if excerpt.first:
                    known.update({excerpt.last: _NO_TEXT} if excerpt.last else {})
                    known.update(enumerate(excerpt.texts, excerpt.first))
        last = max((n for n, text in known.items() if text and n < _MOST_LINES), default=0)
        return self._placer.aligner_of([known.get(n, _NO_TEXT) for n in range(1, last + 1)])

    def stays_about(self, path: str) -> list[Stay]:
        """The entries that name the file or change it."""
        names = (path, *self._links.get(path, ()))
        named = (self._stays[entry] for name in names for entry in self._mentions_of(name))
        prompts = filter(None, map(self._stays.get, self._mentions.prompts_attaching(path)))
        return [*named, *prompts, *self._writers.get(path, ())]

    def may_hold(self, path: str, text: str) -> bool:
        """A quick test of a line, which spares reading the many files that no entry is about."""
        is_named = self._mentions_of(path) or self._may_have_moved(path) or path in self._links
        holders = self._mentions.holders_of(text.strip()) or self._mentions.prompts_attaching(path)
        return bool(is_named or holders)

    @cached_property
    def paths(self) -> Sequence[str]:
        """The project's files that any entry names or changes."""
        paths = {*self._exact_paths, *self._writers, *self._links}
        if self._tree:
            paths |= self._mentions.named_among(
                list({*self._tree.paths(1), *self._tree.paths(None)})
            )
        return sorted(filter(self.stays_about, paths))

    def _find_mentions(self, path: str) -> Mapping[Entry, Mention]:
        found = self._mentions.of(path, lambda word: self._placer.version(word, 1) is not None)
        return {entry: mention for entry, mention in found.items() if entry in self._stays}

    def _divide_loose_lines(self, entry: Entry) -> Division:
        moment = self._stays[entry].entered
        versions = ((p, self._placer.version(p, moment)) for p in self._named_by.get(entry, ()))
        files = tuple((path, version) for path, version in versions if version)
        return self._placer.divided(self._mentions.loose_lines_in(entry), files)

    def _find_doubts(self, path: str, file: LineAligner) -> list[Showing]:
        held: dict[Entry, list[str]] = {}
        for text in file.places:
            for entry in self._mentions.holders_of(text):
                if self._is_received(entry) and self._loose_in(entry).leaves_open(text, path):
                    held.setdefault(entry, []).append(text)
        # A line that is too short to tell alone may stand in a run with those that do.
        runs = {entry: self._loose_in(entry).rest.runs_in(file) for entry in held}
        for entry in self._naming(path):
            held.setdefault(entry, []).extend(self._loose_in(entry).rest.texts_inside(file))
        spans = {entry: [Span(1, len(file.lines))] for entry in self._unread_copies_of(path)}
        for entry, texts in held.items():
            own = spans.setdefault(entry, [])
            own += [Span(index + 1, index + 1) for text in texts for index in file.places[text]]
            own += [Span(run.start + 1, run.start + run.size) for run in runs.get(entry, ())]
        return [Showing(self._stays[entry], own) for entry, own in spans.items() if own]

    def _unread_copies_of(self, path: str) -> Iterator[Entry]:
        """The entries that may have brought any of a file, in a form that we cannot follow."""
        naming = self._naming(path)
        for entry in filter(_is_unreadable, naming):
            if not self._loose_in(entry).has_placed(path):
                yield entry
        # Some harnesses send a file that the user mentions with `@`, and do not log it.
        if not any(entry.filler is Filler.FILES and not entry.call for entry in naming):
            yield from filter(self._is_received, self._mentions.prompts_attaching(path))

    def _naming(self, path: str) -> list[Entry]:
        """What a model was sent, whose loose lines may be from the file."""
        mentions = self._mentions_of(path).items()
        return [entry for entry, mention in mentions if mention.loose and self._is_received(entry)]

    def _is_received(self, entry: Entry) -> bool:
        return entry in self._stays and not entry.is_own

    def _find_showings(self, path: str, file: LineAligner) -> list[Showing]:
        showings, placer = [], self._placer
        for stay in self._writers.get(path, ()):
            source = next(self._sources_of(path, stay.entered - 1), path)
            spans = placer.written(stay.entry, path, file, source)
            showings.append(Showing(stay, spans, is_written=True))
        has_written = {showing.stay for showing in showings if showing.spans}
        for entry, mention in self._mentions_of(path).items():
            stay, spans = self._stays[entry], placer.shown(entry, mention.excerpts, path, file)
            if mention.loose:
                spans += placer.loosely_shown(self._loose_in(entry), path, file)
            showings.append(Showing(stay, spans))
            # Where the tree shows no change, the edit's own text tells what it wrote.
            if (new := self._mentions.new_lines_in(entry)) and stay not in has_written:
                numbers = (n for span in spans for n in range(span.first, span.last + 1))
                own = [Span(n, n) for n in numbers if file.lines[n - 1] in new]
                showings.append(Showing(stay, own, is_written=True))
        return [showing for showing in showings if showing.spans]

    def _moves_to(self, path: str, moment: int) -> Iterator[tuple[str, int]]:
        """The names that the session's own calls moved the file from, each with its last moment."""
        for call in (stay.entered - 1 for stay in self._writers.get(path, ())):
            for other in self._sources_of(path, call) if call < moment else ():
                yield from self._moves_to(other, call)
                yield other, call + 1

    def _sources_of(self, path: str, call: int) -> Iterator[str]:
        """The files that a call moved to this path."""
        for other, old in self._vacated_by(call):
            if other != path and _is_mostly_in(old, self._placer.version(path, call + 1)):
                yield other

    def _find_vacated(self, call: int) -> list[tuple[str, LineAligner]]:
        """The files of interest whose text a call may have put elsewhere, each with that text."""
        paths = self._tree.changed_by(call) if self._tree else ()
        if len(paths) < 2:
            return []
        version = self._placer.version
        known = (path for path in paths if self._mentions_of(path) or len(self._writers[path]) > 1)
        return [
            (path, old)
            for path in known
            if (old := version(path, call)) and not _is_mostly_in(old, version(path, call + 1))
        ]

    def _former_paths(self, path: str, file: LineAligner, moment: int) -> Iterator[str]:
        """Yield the file's earlier names.

        As in git, a file counts as moved from one that is gone if it has most of that one's text.
        """
        version = self._placer.version
        if not self._tree or (self._tree.commits and version(path, 1)):
            return
        is_from_later = version(path, moment) is None
        if not (is_from_later or self._may_have_moved(path)):
            return
        for other in self._exact_paths:
            if other == path or (version(other, moment) and not is_from_later):
                continue
            last_call = max(stay.entered for stay in self.stays_about(other)) - 1
            old = version(other, max(min(last_call, moment), 1))
            if old is None and file_name(other) == file_name(path):
                old = self.as_logged(other, moment)
            if _is_mostly_in(old, file):
                yield other

    def _may_have_moved(self, path: str) -> bool:
        return path in self._writers or file_name(path) in self._exact_names

    @cached_property
    def _writers(self) -> Mapping[str, Sequence[Stay]]:
        """For each file, the arguments of the calls that changed it."""
        writers: dict[str, list[Stay]] = {}
        for entry, stay in self._stays.items():
            if self._tree and entry.is_own and entry.call:
                for path in self._tree.changed_by(entry.call.number):
                    writers.setdefault(path, []).append(stay)
        return writers

    @cached_property
    def _exact_paths(self) -> Sequence[str]:
        inside = (path for path in self._mentions.exact_paths if not is_absolute(path))
        return [path for path in inside if self._mentions_of(path)]

    @cached_property
    def _links(self) -> Mapping[str, Sequence[str]]:
        """For each file, the symbolic links that it was shown through, as they are today."""
        links: dict[str, list[str]] = {}
        if self._root:
            top = os.path.realpath(self._root)
            for path in (path for path in self._exact_paths if "\0" not in path):
                real = os.path.realpath(os.path.join(top, path))
                if is_under(real, top) and (name := os.path.relpath(real, top)) != path:
                    links.setdefault(name, []).append(path)
        return links

    @cached_property
    def _exact_names(self) -> frozenset[str]:
        return frozenset(map(file_name, self._exact_paths))

    @cached_property
    def _named_by(self) -> Mapping[Entry, Sequence[str]]:
        """For each entry with loose lines, the files that they may be from."""
        named: dict[Entry, list[str]] = {}
        for path in self.paths:
            for entry, mention in self._mentions_of(path).items():
                if mention.loose:
                    named.setdefault(entry, []).append(path)
        if self._tree:
            for moment in (1, None):  # One request to git for them all is far quicker than many.
                self._tree.load(self.paths, moment)
        return named


def _is_mostly_in(old: LineAligner | None, new: LineAligner | None) -> bool:
    return bool(old and new and len(old.telling & new.telling) * 2 > len(old.telling))


def _is_unreadable(entry: Entry) -> bool:
    """Whether a read tool showed a file in a form of its own, as it does a notebook."""
    call = entry.call
    return bool(call and call.kind is ToolKind.READ and not call.command and call.rows is None)
