"""One query's answer: every ranked file, with its snippet made on demand."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Cause, Ranking, Row, Rule, Score, Span
from grepglass.search.scope.area import VCS_FOLDERS
from grepglass.search.scope.extract import Extracted
from grepglass.search.scope.roots import Roots
from grepglass.search.scope.walk import UNREADABLE
from grepglass.search.semantic.catalogue import Snapshot
from grepglass.search.semantic.passages import cut_passages
from grepglass.search.semantic.postings import Integers
from grepglass.search.semantic.query import Query, matched_spans
from grepglass.search.semantic.ranking import Mode, Ranker
from grepglass.search.semantic.sources import current_text


@dataclass(frozen=True, slots=True)
class Standing:
    """Where one file stands for a query: its `score`, or else the `cause` of its having none."""

    score: Score | None = None
    cause: Cause | None = None
    rule: Rule | None = None
    reason: str = ""


@dataclass(frozen=True)
class Results:
    """The ranked files."""

    roots: Roots
    snapshot: Snapshot
    query: Query
    ranker: Ranker
    ranking: Ranking
    skipped: Mapping[str, int]
    notice: str
    """Why the answer is less than it could be."""

    @property
    def paths(self) -> list[str]:
        """Absolute, best first."""
        return [self.snapshot.corpus.entries[file].path for file in self._order]

    def __len__(self) -> int:
        return len(self._order)

    def rows(self, offset: int, cancel: CancelToken) -> Iterator[Row]:
        """A file that has changed since it was ranked gets no snippet, and no `line`."""
        for file in self._order[offset:]:
            cancel.check()
            yield self._row(int(file))

    def standing(self, path: str) -> Standing:
        """`path` is absolute."""
        corpus = self.snapshot.corpus
        if verdict := self.snapshot.scan.left_out.get(path):
            return Standing(cause=verdict.cause, rule=verdict.rule)
        if (file := corpus.numbers.get(path)) is None:
            return _unlisted(path)
        if skipped := corpus.entries[file].skipped:
            cause = Cause.ERROR if skipped == UNREADABLE else Cause(skipped)
            return Standing(cause=cause, reason=corpus.entries[file].reason)
        if score := self.ranker.score(file, self._mode):
            return Standing(score)
        return Standing(cause=Cause.NO_MATCH if self.ranker.within[file] else Cause.OUTSIDE_PATH)

    @property
    def _mode(self) -> Mode:
        return Mode(self.ranking.mode)

    @property
    def _order(self) -> Integers:
        return self.ranker.order(self._mode)

    def _row(self, file: int) -> Row:
        entry = self.snapshot.corpus.entries[file]
        path, score = self.roots.display(entry.path), self.ranker.score(file, self._mode)
        if (text := current_text(entry)) is None:
            return Row(path, score=score)
        span = next(islice(cut_passages(text), self.ranker.best_passage(file, self._mode), None))
        line, snippet = _snippet(text, span)
        return Row(
            path,
            line,
            snippet,
            matched_spans(self.query, snippet),
            end_line=line + snippet.count("\n"),
            page=Extracted(entry.extracted, tuple(entry.page_starts)).page_of(line),
            score=score,
        )


def _snippet(text: bytes, span: Span) -> tuple[int, str]:
    """The passage without the blank lines around it, and the line on which it starts."""
    start, end = span
    if body := text[start:end].strip():
        first = text.index(body, start)
        start, end = max(start, text.rfind(b"\n", start, first) + 1), first + len(body)
    else:
        end = start
    return text.count(b"\n", 0, start) + 1, text[start:end].decode().replace("\r\n", "\n")


def _unlisted(path: str) -> Standing:
    if not os.path.lexists(path):
        return Standing(cause=Cause.MISSING)
    if os.path.realpath(path) != path:
        return Standing(cause=Cause.SYMLINK)
    if any(part in VCS_FOLDERS for part in path.split("/")):
        return Standing(cause=Cause.DOTFILE)
    return Standing(cause=Cause.ERROR, reason="not a regular file in a readable folder")
