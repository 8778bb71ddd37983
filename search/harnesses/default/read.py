"""The default profile's read_file."""

from collections.abc import Iterable
from dataclasses import replace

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
_CUT = "… [line cut]"


def _run(args: Args, context: Context) -> Answer:
    given = {name for name, value in context.call.args.items() if value is not None}
    if "page" in given and not given.isdisjoint(("offset", "limit")):
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, "give page, or offset and limit, not both")
    path, behaviour = context.resolve(args["path"]), context.behaviour
    file = open_text(path, context.roots.display(path)).index(context.cancel)
    by_line = args["offset"] is not None or args["limit"] or behaviour.output_limit != PAGE_BYTES
    if by_line and not args["page"]:
        return _lines_from(behaviour.line_at(args["offset"]), args["limit"], file, context)
    return _page(args["page"] or 1, file, context)


def _page(number: int, file: PagedFile, context: Context) -> Answer:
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
    next_args = f"page={number + 1}" if number < file.pages_known else ""
    if page.ends_mid_line:
        next_args += f"; line {page.first_line:,} runs on there"
    elif next_args:
        next_args += f" or offset={context.behaviour.offset_of(hits[-1].index + 2)}"
    heading = f"page {number:,} of {file.pages_known:,}"
    return replace(_answer(file, heading, texts, next_args), next_args={"page": number + 1})


def _lines_from(first: int, limit: int | None, file: PagedFile, context: Context) -> Answer:
    behaviour = context.behaviour
    if first < 1:
        message = f"offset counts lines from {behaviour.line_base}"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    if first > max(1, file.lines_known):
        message = f"{file.shown} has {counted(file.lines_known, 'line')}, so no line {first:,}"
        raise GrepglassError(ErrorKind.MISSING, message)
    wanted = _add_lines(file, context).hide_first(first - 1).hide_after(limit)
    quoted = (Measure.CHARACTERS.clip(quote(hit), behaviour.line_limit, _CUT) for hit in wanted)
    texts, left_out, _, _ = fit_lines(quoted, size=behaviour.output_limit)
    if left_out and not texts:
        rest = f"… [line cut; it runs on in page={file.page_of(first) + 1}]"
        texts = [Measure.BYTES.clip(left_out, behaviour.output_limit, rest)]
    following = behaviour.offset_of(first + len(texts))
    next_args = f"offset={following}" if first + len(texts) <= file.lines_known else ""
    heading = counted(file.pages_known, "page")
    return replace(_answer(file, heading, texts, next_args), next_args={"offset": following})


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
