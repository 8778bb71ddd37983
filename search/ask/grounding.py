"""Holds a model's citations to the files that were opened, whatever the model says."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from grepglass.search.ask.answer import Citation
from grepglass.search.scope.extract import DocumentText


@dataclass(frozen=True, slots=True)
class Claim:
    """A citation as the model gave it."""

    path: str
    excerpt: str = ""


@dataclass(frozen=True, slots=True)
class DraftAnswer:
    """An answer whose citations have not been checked. With no model's answer, it has no prose."""

    prose: str
    claims: tuple[Claim, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Grounded:
    citations: tuple[Citation, ...]
    unopened: int
    """Claims dropped whole, for naming a file that was not opened."""
    misquoted: int
    """Claims that lost their excerpt, for not being the file's text."""
    supplied: bool
    """No claim held, so the citations are just files that were opened."""


def ground(
    draft: DraftAnswer, opened: Sequence[str], text_of: Callable[[str], DocumentText]
) -> Grounded:
    """Keep what is true of the claims. If any file was opened, at least one is cited."""
    prose, claims = draft.prose, draft.claims
    held = [(path, claim) for claim in claims if (path := path_among(claim.path, opened))]
    checked = [_cite(path, claim.excerpt, text_of) for path, claim in held]
    misquoted = sum(
        bool(claim.excerpt.strip()) and citation.excerpt is None
        for (_, claim), citation in zip(held, checked, strict=True)
    )
    quoted = {citation.path for citation in checked if citation.excerpt}
    citations = dict.fromkeys(c for c in checked if c.excerpt or c.path not in quoted)
    supplied = () if citations else tuple(map(Citation, mentioned(opened, prose) or opened))
    return Grounded((*citations, *supplied), len(claims) - len(held), misquoted, bool(supplied))


def path_among(claimed: str, paths: Sequence[str]) -> str | None:
    """The one of `paths` that `claimed` spells, allowing for `./`, `\\` and Unicode form."""
    if claimed in paths:
        return claimed
    return next((path for path in paths if _plain(path) == _plain(claimed)), None)


def mentioned(paths: Iterable[str], prose: str) -> list[str]:
    """Those of `paths` whose file name is in `prose`."""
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
