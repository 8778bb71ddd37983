"""One query's answer: every ranked file, with its snippet made on demand."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from grepglass.search.model import Cause, Ranking, Row, Rule, Score, Span
from grepglass.search.scope.area import VCS_FOLDERS
from grepglass.search.scope.extract import DocumentText
from grepglass.search.scope.roots import Roots
from grepglass.search.semantic.keyword_index import Snapshot
from grepglass.search.semantic.passages import cut_passages
from grepglass.search.semantic.query import ParsedQuery, matched_spans
from grepglass.search.semantic.ranking import Ranker, RankingMode
from grepglass.search.semantic.sources import SKIP_CAUSES, current_text


@dataclass(frozen=True, slots=True)
class FileRank:
    """One file's `score` for a query, or else the `cause` of its having none."""

    score: Score | None = None
    cause: Cause | None = None
    rule: Rule | None = None
    reason: str = ""


@dataclass(frozen=True)
class RankedResults:
    """The files that one query ranked, with what is needed to show and explain them."""

    roots: Roots
    snapshot: Snapshot
    query: ParsedQuery
    ranker: Ranker
    ranking: Ranking
    skipped: Mapping[str, int]
    notice: str
    """A problem with the index or the model, if there is one."""
    _rows: dict[str, Row] = field(default_factory=dict)

    @cached_property
    def paths(self) -> list[str]:
        """The absolute paths of the ranked files, best first."""
        entries = self.snapshot.corpus.entries
        return [entries[file].path for file in self.ranker.order(self._mode).tolist()]

    def row(self, path: str) -> Row:
        """A file that has changed since it was ranked gets no snippet, and no `line`."""
        return self._rows.get(path) or self._row(self.snapshot.corpus.numbers[path])

    def load_snippets(self, count: int) -> list[str]:
        """Read and keep the first rows. Return the paths that changed since they were indexed."""
        self._rows.update({path: self.row(path) for path in self.paths[:count]})
        return [path for path, row in self._rows.items() if row.line is None]

    def rank_of(self, path: str) -> FileRank:
        """Explain the rank of the file at the absolute `path`."""
        corpus = self.snapshot.corpus
        if exclusion := self.snapshot.scan.left_out.get(path):
            return FileRank(cause=exclusion.cause, rule=exclusion.rule)
        if (file := corpus.numbers.get(path)) is None:
            return _unlisted(path)
        if skipped := corpus.entries[file].skipped:
            return FileRank(cause=SKIP_CAUSES[skipped], reason=corpus.entries[file].reason)
        if score := self.ranker.score(file, self._mode):
            return FileRank(score)
        if not self.ranker.within[file]:
            return FileRank(cause=Cause.OUTSIDE_PATH)
        return FileRank(cause=Cause.NO_MATCH, reason=f"it scores 0 in {self._mode} mode")

    @property
    def _mode(self) -> RankingMode:
        return RankingMode(self.ranking.mode)

    def _row(self, file: int) -> Row:
        entry = self.snapshot.corpus.entries[file]
        path, score = self.roots.display(entry.path), self.ranker.score(file, self._mode)
        if (text := current_text(entry)) is None:
            return Row(path, score=score)
        passages = cut_passages(text, entry.page_starts)
        span = next(islice(passages, self.ranker.best_passage(file, self._mode), None))
        line, snippet = _snippet(text, span)
        return Row(
            path,
            line,
            snippet,
            matched_spans(self.query, snippet),
            end_line=line + snippet.count("\n"),
            page=DocumentText(entry.extracted, tuple(entry.page_starts)).page_of(line),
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


def _unlisted(path: str) -> FileRank:
    if not os.path.lexists(path):
        return FileRank(cause=Cause.MISSING)
    if os.path.realpath(path) != path:
        return FileRank(cause=Cause.SYMLINK)
    if any(part in VCS_FOLDERS for part in path.split("/")):
        return FileRank(cause=Cause.DOTFILE)
    return FileRank(cause=Cause.ERROR, reason="not a regular file in a readable folder")
