"""What Ask gives when there is no model: the passages that best match the question."""

from grepglass.search.ask.grounding import ClaimedCitation, UncheckedAnswer
from grepglass.search.ask.seen_files import SeenFiles
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses.default.file_search import FILE_SEARCH
from grepglass.search.model import Call, Reply, Row
from grepglass.search.words import counted

_PASSAGES = 5


def best_passages(question: str, files: SeenFiles) -> UncheckedAnswer:
    """Open the best files at their passages, so that each can be cited."""
    found = files.call(Call(FILE_SEARCH.name, {"query": question, "limit": _PASSAGES}))
    if found.error:
        raise GrepglassError(found.error.kind, found.error.message)
    rows = list(filter(_has_some_bearing, found.results))
    claims = []
    for row in rows[:1] if files.every_search_was_weak else rows:
        first = row.line or 1
        if not files.read_from(row.path, first, (row.end_line or first) - first + 1).error:
            claims.append(ClaimedCitation(row.path, row.text))
    notes = [_summary(found, len(claims), is_weak=files.every_search_was_weak)]
    if found.backend.note:
        notes.append(f"On the index: {found.backend.note.rstrip('.')}.")
    return UncheckedAnswer("", tuple(claims), tuple(notes))


def _has_some_bearing(row: Row) -> bool:
    """Whether a file shares a word or some meaning with the query. Vectors rank every file."""
    return row.score is not None and (bool(row.score.terms) or not row.score.is_weak)


def _summary(found: Reply, cited: int, *, is_weak: bool) -> str:
    if not cited:
        return "No passage matches the question."
    if is_weak:
        return "This is the closest passage."
    ranked = counted(found.total or found.shown, "ranked file")
    return f"These are the passages that best match the question: {cited} of {ranked}."
