"""Claude Code's Read of a Jupyter notebook, which sends its cells and not its JSON.

The results are still lines of the JSON file, as a grep numbers them: those that hold a cell's
source or output. The file's other lines count as neither shown nor hidden.
"""

import json
import re
from dataclasses import replace
from itertools import starmap
from typing import Any, NamedTuple

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.claude_code import wording
from grepglass.search.harnesses.claude_code.tokens import (
    ESTIMATED,
    MOST_BYTES,
    NARROW,
    most_tokens,
    tokens_in,
)
from grepglass.search.harnesses.kit.file_types import ATTACHED
from grepglass.search.harnesses.kit.reading import Lines
from grepglass.search.harnesses.kit.wording import compact_json
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, record_dropped
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.selection import cap_of
from grepglass.search.pipeline.source import Hit, ranges_by_file, without
from grepglass.search.pipeline.tool import Answer, Refusal
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote
from grepglass.search.scope.text import read_whole

_STRING = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?')
_LARGEST_OUTPUTS = 10_000
_IMAGE_TYPES = ("image/png", "image/jpeg")
_LARGE_OUTPUTS = Rule(f"the cap of {_LARGEST_OUTPUTS:,} characters on a cell's outputs")
_NOT_A_NOTEBOOK = (
    'Notebook file is not a valid Jupyter notebook (top-level "cells" must be an array of cell '
    'objects, each with a string or string-array "source").'
)
_USE_JQ = (
    "Use Bash with jq to read specific portions:\n"
    "  cat <notebook_path> | jq '.cells[:20]' # First 20 cells\n"
    "  cat <notebook_path> | jq '.cells[100:120]' # Cells 100-120\n"
    "  cat <notebook_path> | jq '.cells | length' # Count total cells\n"
    "  cat <notebook_path> | jq '.cells[] | select(.cell_type==\"code\") | .source'"
    " # All code sources"
)


class _NotebookPart(NamedTuple):
    """A cell, or one of its outputs."""

    text: TrackedText
    record: dict[str, Any]
    """The form in which Claude Code holds it. Its size as JSON counts against the caps."""
    image_size: int = 0


def read_notebook(path: str, args: Args, context: Context) -> Answer:
    """Send every cell if they all fit. Only otherwise do `offset` and `limit` choose cells."""
    lines = context.read(path)
    cells = _NotebookReader(lines).cells(read_whole(path, context.roots.display(path)))
    if not (excess := _excess(cells, context)):
        return _answer(cells, "")
    start, limit = max(1, args["offset"] or 1) - 1, max(0, args["limit"] or 0)
    if not (page := cells[start : start + limit]):
        advice = (
            f"It has {len(cells)} cells. To read some of them, set offset to the first cell you "
            "want, counting from 1, and limit to how many cells."
        )
        raise Refusal(ErrorKind.LIMIT, excess.format(advice))
    if excess := _excess(page, context):
        alone = "That cell alone is too large, so this tool can't return it."
        advice = alone if len(page) == 1 else "Those cells are too large together. Ask for fewer."
        raise Refusal(ErrorKind.LIMIT, excess.format(advice))
    record_dropped((cell.text for cell in cells[:start]), Cause.OFFSET)
    record_dropped((cell.text for cell in cells[start + limit :]), Cause.CAP, cap_of(limit))
    answer = _answer(
        page, f"\n\nThese are cells {start + 1} to {start + len(page)} of {len(cells)}."
    )
    return replace(answer, says_capped=True, next_args={"offset": start + len(page) + 1})


def _answer(cells: list[_NotebookPart], footer: str) -> Answer:
    text = joined(cell.text for cell in cells) + footer
    is_capped = "\nOutputs are too large to include." in text.plain
    flags = (ATTACHED,) if any(cell.image_size for cell in cells) else ()
    return Answer(text or "(Read completed with no output)", is_capped, flags=flags)


def _excess(cells: list[_NotebookPart], context: Context) -> str | None:
    """The refusal of cells that are too large, with `{}` where the advice goes."""
    records = compact_json([cell.record for cell in cells])
    if (size := Measure.BYTES.of(records)) > MOST_BYTES:
        sizes = f"({wording.size_name(size)}) exceeds maximum allowed size (256KB)"
        return f"Notebook content {sizes}. {{}} {_USE_JQ}"
    tokens, most = tokens_in(Measure.UTF16.of(records)), most_tokens(context.behaviour.output_limit)
    if tokens <= most:
        return None
    context.flags.append(ESTIMATED)
    return f"File content ({tokens} tokens) exceeds maximum allowed tokens ({most}). {NARROW} {{}}"


class _NotebookReader:
    """Parses a notebook so that each string remembers the line of the file that holds it."""

    def __init__(self, lines: Lines) -> None:
        self._lines, self._hits = lines, list(lines)
        self._content: list[Hit] = []

    def cells(self, data: bytes) -> list[_NotebookPart]:
        notebook = _parse_with_line_numbers(data)
        cells = _field(notebook, "cells")
        if not isinstance(cells, list) or not all(_is_text(_field(c, "source")) for c in cells):
            raise Refusal(ErrorKind.BAD_ARGUMENT, _NOT_A_NOTEBOOK)
        language = _plain(_field(notebook, "metadata", "language_info", "name")) or "python"
        read = [self._cell(cell, index, language) for index, cell in enumerate(cells)]
        content = ranges_by_file(dict.fromkeys(hit.slice for hit in self._content))
        self._lines.source.filtered_out += without(self._lines.slices, content)
        return read

    def _cell(self, cell: dict[str, Any], index: int, language: str) -> _NotebookPart:
        kind, name = _plain(cell.get("cell_type")), _plain(cell.get("id")) or f"cell-{index}"
        source = self._text(cell["source"])
        record: dict[str, Any] = {"cellType": kind, "source": source.plain, "cell_id": name}
        if kind != "code":
            label = f"<cell_type>{kind}</cell_type>"
            return _NotebookPart(
                f'<cell id="{name}">{label}' + source + f'</cell id="{name}">', record
            )
        record["language"] = language
        if count := cell.get("execution_count"):
            record["execution_count"] = count
        given = cell.get("outputs")
        outputs = self._outputs(given if isinstance(given, list) else [], index)
        if outputs:
            record["outputs"] = [output.record for output in outputs]
        label = "" if language == "python" else f"<language>{language}</language>"
        text = TrackedText(
            f'<cell id="{name}">{label}' + source + f'</cell id="{name}">',
            *("\n\n" + output.text for output in outputs if output.text),
        )
        return _NotebookPart(text, record, sum(output.image_size for output in outputs))

    def _outputs(self, given: list[Any], index: int) -> list[_NotebookPart]:
        outputs = list(map(self._output, given))
        if (
            sum(Measure.UTF16.of(output.text) + output.image_size for output in outputs)
            <= _LARGEST_OUTPUTS
        ):
            return outputs
        record_dropped((output.text for output in outputs), Cause.CAP, _LARGE_OUTPUTS)
        notice = (
            "Outputs are too large to include. "
            f"Use Bash with: cat <notebook_path> | jq '.cells[{index}].outputs'"
        )
        return [_NotebookPart(TrackedText(notice), {"output_type": "stream", "text": notice})]

    def _output(self, output: Any) -> _NotebookPart:
        kind = _plain(_field(output, "output_type"))
        if kind == "stream":
            text = self._text(output.get("text"))
        elif kind in ("execute_result", "display_data"):
            text = self._text(_field(output, "data", "text/plain"))
        elif kind == "error":
            name, value = (
                self._text(output.get(key)) or "undefined" for key in ("ename", "evalue")
            )
            traceback = self._text(output.get("traceback"), "\n")
            text = joined(filter(None, [TrackedText(name, ": ", value), traceback]))
        else:
            text = TrackedText("Outputs of an unknown type are not shown.")
        record: dict[str, Any] = {"output_type": kind, "text": text.plain}
        images = (_plain(_field(output, "data", media_type)) for media_type in _IMAGE_TYPES)
        if image := "".join(next(filter(None, images), "").split()):
            record["image"] = {"image_data": image, "media_type": "image/png"}
        return _NotebookPart(text, record, len(image))

    def _text(self, value: Any, separator: str = "") -> TrackedText:
        """A notebook's text is one string or a list of them."""
        parts = []
        for numbered in _strings(value):
            line, _, text = numbered.partition(":")
            self._content.append(hit := self._hits[int(line)])
            parts.append(quote(hit, text))
        return joined(parts, separator)


def _parse_with_line_numbers(data: bytes) -> Any:
    """Parse JSON after putting `N:` at the start of each string value, where N indexes its line."""
    text = data.decode("utf-8-sig", "replace")
    try:
        json.loads(text)
        return json.loads("\n".join(starmap(_numbered_line, enumerate(text.split("\n")))))
    except (ValueError, RecursionError) as error:
        if not isinstance(error, json.JSONDecodeError) or error.pos < len(text.rstrip()):
            raise GrepglassError(
                ErrorKind.BAD_ARGUMENT, f"the notebook is not valid JSON: {error}"
            ) from None
        message = (
            "Notebook file is not valid JSON (it may be truncated, corrupted, or still being "
            "written): JSON Parse error: Unexpected EOF"
        )
        raise Refusal(ErrorKind.BAD_ARGUMENT, message) from None


def _numbered_line(index: int, line: str) -> str:
    def numbered(string: re.Match[str]) -> str:
        is_key = string[2] is not None
        return string[0] if is_key else f'"{index}:{string[1][1:]}'

    return _STRING.sub(numbered, line)


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and value == _strings(value))


def _strings(value: Any) -> list[str]:
    parts = value if isinstance(value, list) else [value]
    return [part for part in parts if isinstance(part, str)]


def _plain(value: Any) -> str:
    return "".join(numbered.partition(":")[2] for numbered in _strings(value))
