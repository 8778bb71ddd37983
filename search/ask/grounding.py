"""Checks a model's citations against the files that were opened."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from grepglass.search.ask.answer import Citation
from grepglass.search.scope.extract import DocumentText


@dataclass(frozen=True, slots=True)
class ClaimedCitation:
    """A citation as the model gave it."""

    path: str
    excerpt: str = ""


@dataclass(frozen=True, slots=True)
class UncheckedAnswer:
    """An answer whose citations have not been checked. With no model's answer, it has no prose."""

    prose: str
    claims: tuple[ClaimedCitation, ...] = ()
    notes: tuple[str, ...] = ()

    def with_note(self, note: str) -> "UncheckedAnswer":
        return replace(self, notes=(*self.notes, note))


@dataclass(frozen=True, slots=True)
class CheckedCitations:
    """The citations that hold, and counts of those that had to be corrected."""

    citations: tuple[Citation, ...]
    unopened: int
    """How many were dropped for naming a file that was not opened."""
    misquoted: int
    """How many lost their excerpt, because the file does not contain it."""
    supplied: bool
    """Whether we chose the citations from the opened files, as none of the model's held."""


def check_citations(
    unchecked: UncheckedAnswer, opened: Sequence[str], text_of: Callable[[str], DocumentText]
) -> CheckedCitations:
    """Keep what is true of the claims. If any file was opened, at least one is cited."""
    prose, claims = unchecked.prose, unchecked.claims
    held = [(path, claim) for claim in claims if (path := path_among(claim.path, opened))]
    checked = [_cite(path, claim.excerpt, text_of) for path, claim in held]
    misquoted = sum(
        bool(claim.excerpt.strip()) and citation.excerpt is None
        for (_, claim), citation in zip(held, checked, strict=True)
    )
    quoted = {citation.path for citation in checked if citation.excerpt}
    citations = dict.fromkeys(c for c in checked if c.excerpt or c.path not in quoted)
    supplied = () if citations else tuple(map(Citation, mentioned(opened, prose) or opened[:1]))
    return CheckedCitations(
        (*citations, *supplied), len(claims) - len(held), misquoted, bool(supplied)
    )


def path_among(claimed: str, paths: Sequence[str]) -> str | None:
    """The one of `paths` that `claimed` spells, allowing for `./`, `\\` and Unicode form."""
    if claimed in paths:
        return claimed
    return next((path for path in paths if _plain(path) == _plain(claimed)), None)


def mentioned(paths: Iterable[str], prose: str) -> list[str]:
    """List the `paths` whose file name is in `prose`."""
    return [
        path
        for path in paths
        if re.search(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?!\w)", prose)
    ]


def _cite(path: str, excerpt: str, text_of: Callable[[str], DocumentText]) -> Citation:
    if not (words := excerpt.split()):
        return Citation(path)
    source = text_of(path)
    # Models unwrap the lines that they quote. The excerpt is cut from the file, so it stays exact.
    found = re.search(r"\s+".join(map(re.escape, words)), source.text)
    if found is None:
        return Citation(path)
    line = source.text.count("\n", 0, found.start()) + 1
    return Citation(path, found[0], line, source.page_of(line))


def _plain(path: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", path.strip().replace("\\", "/")))
