"""The default profile's read_file."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Reply, Rule
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote
from grepglass.search.scope.pages import PAGE_BYTES, PagedFile, open_text
from grepglass.search.words import counted, size_text

_PAGE = Rule("the end of the page")
_TEXT_SHARE = 0.8
"""How much of a bounded reply is the file's text. The rest is for the line numbers."""
_CUT = "… [line cut]"


def _run(args: Args, context: Context, *, page_bytes: int | None = None) -> Answer:
    """With `page_bytes`, pages have that size, and line numbers count toward the output limit."""
    has_limit = args["limit"] and context.call.args.get("limit") is not None
    if args["page"] and (args["offset"] is not None or has_limit):
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, "give page, or offset and limit, not both")
    path, behaviour = context.resolve(args["path"]), context.behaviour
    file = open_text(path, context.roots.display(path)).with_page_size(page_bytes or PAGE_BYTES)
    file.index(context.cancel)
    room = behaviour.output_limit if page_bytes else None
    holds_a_page = page_bytes or behaviour.output_limit == PAGE_BYTES
    by_line = args["offset"] is not None or args["limit"] or not holds_a_page
    if by_line and not args["page"]:
        return _lines_from(behaviour.line_at(args["offset"]), args["limit"], file, room, context)
    return _page(args["page"] or 1, file, room, context)


def _page(number: int, file: PagedFile, room: int | None, context: Context) -> Answer:
    if number > file.pages_known:
        pages = counted(file.pages_known, "page")
        raise GrepglassError(ErrorKind.MISSING, f"{file.shown} has {pages}, so no page {number}")
    page, lines = file.page(number), _add_lines(file, context)
    lines.hide_first(page.first_line - 1).hide_after(len(page.lines), _PAGE)
    hits = [
        Hit(lines.source, file.path, line - 1, line, raw)
        for line, raw in enumerate(page.lines, page.first_line)
    ]
    if page.starts_mid_line or page.ends_mid_line:
        hits[0] = replace(hits[0], partial=True)
    texts = [Measure.CHARACTERS.clip(quote(h), context.behaviour.line_limit, _CUT) for h in hits]
    heading = f"page {number:,} of {file.pages_known:,}"
    if len(fitting := _fitting(texts, file, room)) < len(texts):
        offset = context.behaviour.offset_of(page.first_line + len(fitting))
        answer = _answer(file, f"part of {heading}", fitting, f"offset={offset}")
        return replace(answer, next_args={"page": None, "offset": offset, "limit": None})
    next_args = f"page={number + 1}" if number < file.pages_known else ""
    if page.ends_mid_line:
        next_args += f"; line {page.first_line:,} runs on there"
    elif next_args:
        next_args += f" or offset={context.behaviour.offset_of(hits[-1].index + 2)}"
    return replace(_answer(file, heading, fitting, next_args), next_args={"page": number + 1})


def _lines_from(
    first: int, limit: int | None, file: PagedFile, room: int | None, context: Context
) -> Answer:
    behaviour = context.behaviour
    if first < 1:
        message = f"offset counts lines from {behaviour.line_base}"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    if first > max(1, file.lines_known):
        message = f"{file.shown} has {counted(file.lines_known, 'line')}, so no line {first:,}"
        raise GrepglassError(ErrorKind.MISSING, message)
    size = file.page_bytes if room else behaviour.output_limit
    wanted = _add_lines(file, context).hide_first(first - 1).hide_after(limit)
    quoted = (Measure.CHARACTERS.clip(quote(hit), behaviour.line_limit, _CUT) for hit in wanted)
    texts, left_out, _, _ = fit_lines(quoted, size=size)
    if left_out and not texts:
        rest = f"… [line cut; it runs on in page={file.page_of(first) + 1}]"
        texts = [Measure.BYTES.clip(left_out, size, rest)]
    texts = _fitting(texts, file, room)
    following = behaviour.offset_of(first + len(texts))
    next_args = f"offset={following}" if first + len(texts) <= file.lines_known else ""
    heading = counted(file.pages_known, "page")
    return replace(_answer(file, heading, texts, next_args), next_args={"offset": following})


def _fitting(texts: list[TrackedText], file: PagedFile, room: int | None) -> list[TrackedText]:
    """Keep the lines that fit in `room` bytes once they are numbered and headed."""
    if room is None or not texts:
        return texts
    room = max(room - Measure.BYTES.of(file.shown), room // 2)
    kept = fit_lines(_numbered(texts, file), size=room).kept
    count = sum(1 for line in kept if line.hits())
    # A line can outgrow its page, since each byte that is not UTF-8 is shown as three.
    return texts[:count] or [Measure.BYTES.clip(texts[0], room, _CUT)]


def _add_lines(file: PagedFile, context: Context) -> Selection[FileLines]:
    return context.add(FileLines(context.roots, file, context.cancel))


def _answer(file: PagedFile, pages: str, texts: list[TrackedText], next_args: str) -> Answer:
    def footer(reply: Reply) -> str:
        if not reply.rows:
            return f"\n[{reply.backend}: the file is empty.]"
        first, last = reply.rows[0].line or 0, reply.rows[-1].line or 0
        left = (
            f"CAPPED: {counted(file.lines_known - last, 'more line')}. Continue with {next_args}."
        )
        shown = f"lines {first:,}-{last:,} of {file.lines_known:,}"
        return f"\n[{reply.backend}: {shown}. {left if next_args else 'End of file.'}]"

    facts = f"{size_text(file.size)}, {counted(file.lines_known, 'line')}, {pages}"
    return Answer(joined([f"[{file.shown}: {facts}]", *_numbered(texts, file)]), footer=footer)


def _numbered(texts: list[TrackedText], file: PagedFile) -> Iterable[Text]:
    pdf_page = None
    for text in texts:
        line = next(iter(text.hits())).index + 1
        if file.document and file.document.page_of(line) != pdf_page:
            pdf_page = file.document.page_of(line)
            yield f"[PDF page {pdf_page}]"
        yield f"{line}\t" + text


READ_FILE = Tool(
    "read_file",
    ToolKind.READ,
    (
        Param("path", role=Role.PATH, required=True, help="A text file, a PDF or a DOCX."),
        Param("page", int, role=Role.PAGE, minimum=1, help="A page of 50 KB, from 1."),
        Param("offset", int, role=Role.OFFSET, help="The first line to show, from 1."),
        Param("limit", int, role=Role.LIMIT, minimum=1, help="The most lines to show."),
    ),
    _run,
    Behaviour(output_limit=PAGE_BYTES, says_cap=True, says_total=True),
    "Read a file, 50 KB at a time, with line numbers. The reply gives the file's size and "
    "pages, and how to continue.",
    strict=True,
)


def bounded_read_file(room: int) -> Tool:
    """Make a read_file whose numbered lines take at most `room` bytes."""
    page_bytes = int(_TEXT_SHARE * room)

    def resized(text: str) -> str:
        return text.replace(size_text(PAGE_BYTES), size_text(page_bytes))

    return replace(
        READ_FILE,
        run=partial(_run, page_bytes=page_bytes),
        params=tuple(replace(param, help=resized(param.help)) for param in READ_FILE.params),
        description=resized(READ_FILE.description),
    )
