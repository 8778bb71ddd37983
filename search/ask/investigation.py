"""Answers a question about the roots, with citations that code has checked."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from grepglass.search.ask.answer import CitedAnswer, InvestigationStep, Limits
from grepglass.search.ask.dialogue import Dialogue
from grepglass.search.ask.grounding import (
    CheckedCitations,
    UncheckedAnswer,
    check_citations,
    mentioned,
    path_among,
)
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
_WEAK = "Even the best match is weak, so these files may not answer the question."


def investigate(
    engine: Engine,
    question: str,
    endpoint: Endpoint | None,
    limits: Limits,
    cancel: CancelToken,
    on_step: Callable[[InvestigationStep], object],
) -> CitedAnswer:
    """Answer the question. A failure or a cancel is reported in the answer, and not raised."""
    if not question.strip():
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, "the question is empty")
    warnings: list[str] = []
    log = SessionLog(question, engine.roots, warnings.append, endpoint.model if endpoint else None)
    log.prompt(question)

    def report(step: InvestigationStep) -> None:
        if step.words:
            log.words(step.words)
        on_step(step)

    # Whoever packed a bundle chose its documents, so an ignore file in it must not hide them.
    obeys_ignore_files = not engine.roots.are_all_archives
    adapter = ToolAdapter(
        engine, log, index_wait=_INDEX_WAIT_SECONDS, obeys_ignore_files=obeys_ignore_files
    )
    with closing(adapter):
        files = SeenFiles(adapter, limits.files, cancel, report)
        unchecked, error = _investigate(question, files, endpoint, limits)
    checked = check_citations(unchecked, files.opened, files.text_of)
    # A model may go on to find its answer with grep, and then has a quotation to show for it.
    is_quoted = bool(unchecked.prose) and any(citation.excerpt for citation in checked.citations)
    is_weak = files.every_search_was_weak and not is_quoted
    warning = [_WEAK] if is_weak else []
    answer = CitedAnswer(
        prose=unchecked.prose,
        model=str(endpoint) if unchecked.prose else None,
        notes=(
            *warning,
            *unchecked.notes,
            *engine.roots.archive_notices,
            *_file_notes(files),
            *_citation_notes(unchecked, checked),
        ),
        citations=checked.citations,
        files_inspected=tuple(files.opened),
        error=error,
        is_weak=is_weak,
    )
    log.words("\n".join([answer.text, *(citation.location for citation in answer.citations)]))
    return replace(answer, notes=(*answer.notes, *warnings), session=log.id if log.saved else None)


def _investigate(
    question: str, files: SeenFiles, endpoint: Endpoint | None, limits: Limits
) -> tuple[UncheckedAnswer, Failure | None]:
    try:
        if endpoint is None:
            return best_passages(question, files), None
        unchecked = Dialogue(question, files, endpoint, limits).run()
        claims = tuple(replace(c, path=files.name_of(c.path) or c.path) for c in unchecked.claims)
        return _with_sources_opened(replace(unchecked, claims=claims), files), None
    except Cancelled:
        return UncheckedAnswer("", notes=("The investigation was cancelled.",)), None
    except GrepglassError as error:
        note = f"The investigation stopped: {error.message.rstrip('.')}."
        return UncheckedAnswer("", notes=(note,)), Failure(error.kind, error.message)


def _with_sources_opened(unchecked: UncheckedAnswer, files: SeenFiles) -> UncheckedAnswer:
    """If the model answered from search results alone, read its sources so they can be cited."""
    if files.opened or not files.seen_in_results or not unchecked.prose:
        return unchecked
    seen = list(files.seen_in_results)
    cited = [path for claim in unchecked.claims if (path := path_among(claim.path, seen))]
    sources = list(dict.fromkeys(cited or mentioned(seen, unchecked.prose) or seen[:1]))
    for path in sources[: files.max_files]:
        files.read_from(path, files.seen_in_results[path], _LINES_TO_CONFIRM)
    note = "The model answered from search results; grepglass opened the files to cite them."
    return unchecked.with_note(note)


def _file_notes(files: SeenFiles) -> Iterator[str]:
    if files.ran_out_of_files:
        yield f"The limit of {counted(files.max_files, 'file')} ran out, so some were not opened."
    if files.skipped:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in sorted(files.skipped.items()))
        yield f"Files that could not be searched: {causes}."
    if files.unreadable:
        yield f"Could not read {'; '.join(files.unreadable.values())}."


def _citation_notes(unchecked: UncheckedAnswer, checked: CheckedCitations) -> Iterator[str]:
    if not unchecked.prose:
        return
    if checked.unopened:
        yield f"Dropped {counted(checked.unopened, 'citation')} of files that were not opened."
    if checked.misquoted:
        yield f"Dropped {counted(checked.misquoted, 'excerpt')} that the files do not contain."
    if checked.supplied:
        yield "The model gave no citation that holds; those listed are files that it opened."
    if not checked.citations:
        yield "No file was opened, so nothing in the files' text backs this answer."
