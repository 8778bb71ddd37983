"""What Ask gives when there is no model: the passages that best match the question."""

from grepglass.search.ask.grounding import Claim, DraftAnswer
from grepglass.search.ask.seen_files import SeenFiles
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses.default.file_search import FILE_SEARCH
from grepglass.search.model import Call
from grepglass.search.words import counted

_PASSAGES = 5


def best_passages(question: str, desk: SeenFiles) -> DraftAnswer:
    """Open the best files at their passages, so that each can be cited."""
    found = desk.call(Call(FILE_SEARCH.name, {"query": question, "limit": _PASSAGES}))
    if found.error:
        raise GrepglassError(found.error.kind, found.error.message)
    claims = []
    for row in found.results:
        first = row.line or 1
        if not desk.read_from(row.path, first, (row.end_line or first) - first + 1).error:
            claims.append(Claim(row.path, row.text))
    if claims:
        ranked = counted(found.total or found.shown, "ranked file")
        summary = f"These are the passages that best match the question: {len(claims)} of {ranked}."
    else:
        summary = "No passage matches the question."
    notice = found.backend.note and f"On the index: {found.backend.note.rstrip('.')}."
    return DraftAnswer("", tuple(claims), tuple(filter(None, (summary, notice))))
