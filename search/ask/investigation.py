"""Answers a question about the roots, with citations that code has checked."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from grepglass.search.ask.answer import CitedAnswer, InvestigationStep, Limits
from grepglass.search.ask.dialogue import Dialogue
from grepglass.search.ask.grounding import DraftAnswer, Grounded, ground, mentioned, path_among
from grepglass.search.ask.passages import best_passages
from grepglass.search.ask.provider import Endpoint
from grepglass.search.ask.seen_files import SeenFiles
from grepglass.search.ask.tool_adapter import ToolAdapter
from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.default.log_writer import SessionLog
from grepglass.search.model import Failure
from grepglass.search.words import counted

_INDEX_WAIT_SECONDS = 10
_LINES_TO_CONFIRM = 20


def investigate(
    engine: Engine,
    question: str,
    endpoint: Endpoint | None,
    limits: Limits,
    cancel: CancelToken,
    on_step: Callable[[InvestigationStep], object],
) -> CitedAnswer:
    """A failure or a cancel does not raise: it is in the answer, with what was inspected."""
    if not question.strip():
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, "the question is empty")
    warnings: list[str] = []
    log = SessionLog(question, engine.roots, warnings.append, endpoint.model if endpoint else None)
    log.prompt(question)

    def report(step: InvestigationStep) -> None:
        if step.words:
            log.words(step.words)
        on_step(step)

    with closing(ToolAdapter(engine, log, index_wait=_INDEX_WAIT_SECONDS)) as lender:
        desk = SeenFiles(lender, limits.files, cancel, report)
        draft, error = _draft(question, desk, endpoint, limits)
    grounded = ground(draft, desk.opened, desk.text_of)
    answer = CitedAnswer(
        prose=draft.prose,
        model=str(endpoint) if draft.prose else None,
        notes=(*draft.notes, *_desk_notes(desk), *_grounding_notes(draft, grounded)),
        citations=grounded.citations,
        files_inspected=tuple(desk.opened),
        error=error,
    )
    log.words("\n".join([answer.text, *(citation.location for citation in answer.citations)]))
    return replace(answer, notes=(*answer.notes, *warnings), session=log.id if log.saved else None)


def _draft(
    question: str, desk: SeenFiles, endpoint: Endpoint | None, limits: Limits
) -> tuple[DraftAnswer, Failure | None]:
    try:
        if endpoint is None:
            return best_passages(question, desk), None
        draft = Dialogue(desk, endpoint, limits).run(question)
        claims = tuple(replace(c, path=desk.name_of(c.path) or c.path) for c in draft.claims)
        return _with_sources_opened(replace(draft, claims=claims), desk), None
    except Cancelled:
        return DraftAnswer("", notes=("The investigation was cancelled.",)), None
    except GrepglassError as error:
        note = f"The investigation stopped: {error.message.rstrip('.')}."
        return DraftAnswer("", notes=(note,)), Failure(error.kind, error.message)


def _with_sources_opened(draft: DraftAnswer, desk: SeenFiles) -> DraftAnswer:
    """An answer drawn from search results needs a citation too, and only a read earns one."""
    if desk.opened or not desk.glimpsed or not draft.prose:
        return draft
    seen = list(desk.glimpsed)
    cited = [path for claim in draft.claims if (path := path_among(claim.path, seen))]
    sources = list(dict.fromkeys(cited or mentioned(seen, draft.prose) or seen[:1]))
    for path in sources[: desk.max_files]:
        desk.read_from(path, desk.glimpsed[path], _LINES_TO_CONFIRM)
    note = "The model answered from search results; grepglass opened the files to cite them."
    return replace(draft, notes=(*draft.notes, note))


def _desk_notes(desk: SeenFiles) -> Iterator[str]:
    if desk.ran_out_of_files:
        yield f"The limit of {counted(desk.max_files, 'file')} ran out, so some were not opened."
    if desk.skipped:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in sorted(desk.skipped.items()))
        yield f"Files that could not be searched: {causes}."
    if desk.unreadable:
        yield f"Could not read {'; '.join(desk.unreadable.values())}."


def _grounding_notes(draft: DraftAnswer, grounded: Grounded) -> Iterator[str]:
    if not draft.prose:
        return
    if grounded.unopened:
        yield f"Dropped {counted(grounded.unopened, 'citation')} of files that were not opened."
    if grounded.misquoted:
        yield f"Dropped {counted(grounded.misquoted, 'excerpt')} that the files do not contain."
    if grounded.supplied:
        yield "The model gave no citation that holds; those listed are files that were opened."
    if not grounded.citations:
        yield "No file was opened, so nothing in the files' text backs this answer."
