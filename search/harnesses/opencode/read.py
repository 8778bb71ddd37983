"""opencode's read: a file's numbered lines, or a folder's entries."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatch

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.attachments import ATTACHED, image_type
from grepglass.search.harnesses.kit.file_lines import Lines, is_under_a_file, refuse
from grepglass.search.harnesses.kit.folders import (
    LISTING,
    entries_of,
    leads_to_folder,
    names_beside,
)
from grepglass.search.harnesses.opencode import reply_parser
from grepglass.search.harnesses.opencode.arguments import located, without_nulls
from grepglass.search.harnesses.opencode.instructions import reminder_for
from grepglass.search.model import Cause, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines, skip_lines
from grepglass.search.pipeline.order import locale_key
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote
from grepglass.search.scope.roots import is_under
from grepglass.search.scope.text import head_of

_BINARY_ENDINGS = (
    *(".zip", ".tar", ".gz", ".7z", ".jar", ".war", ".bin", ".dat"),
    *(".exe", ".dll", ".so", ".class", ".obj", ".o", ".a", ".lib", ".wasm", ".pyc", ".pyo"),
    *(".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".ods", ".odp"),
)
_IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_SNIFF_BYTES = 4096
_CONTROLS = bytes([*range(9), *range(14, 32)])
_MOST_CONTROLS = 0.3
_SUGGESTIONS = 3
_ASKS_FIRST = Flag(FlagKind.STAND_IN, "the harness asks the user first; this assumes a yes")
_RENUMBERED = Flag(FlagKind.MISLEADING, "a lone CR ends a line here, so numbers differ from grep's")


@dataclass(frozen=True, slots=True)
class Read:
    """The tool's `run`. The fields are the points on which its fork differs."""

    path_name: str = "filePath"
    drops_mark: bool = True
    """Whether a byte order mark is left out of the first line."""

    def __call__(self, args: Args, context: Context) -> Answer:
        path = located(args[self.path_name], context)
        first = max(1, context.behaviour.line_at(args["offset"]))
        if not os.path.exists(path):
            raise _not_found(path, context)
        if os.path.isdir(path):
            return _folder(path, first, args["limit"], context)
        head = head_of(path, _SNIFF_BYTES) if os.path.isfile(path) else b""
        if medium := _medium(path, head):
            return Answer(f"{medium} read successfully", flags=(ATTACHED,))
        if _is_binary(path, head):
            refuse(path, context, Cause.BINARY, f"Cannot read binary file: {path}")
        answer = self._page(context.read(path), first, args["limit"], context.behaviour)
        text = _wrapped(path, "file", "content", answer.text) + reminder_for(path, context)
        asks = _is_secret(path) or not is_under(path, context.cwd)
        return replace(answer, text=text, flags=answer.flags + (_ASKS_FIRST,) * asks)

    def _page(self, lines: Lines, first: int, limit: int, behaviour: Behaviour) -> Answer:
        lone_returns = sum(
            raw[:-1].removesuffix(b"\r").count(b"\r") for raw in _with_returns(lines)
        )
        total = len(lines) + lone_returns
        if first > max(1, total):
            offset = behaviour.offset_of(first)
            message = f"Offset {offset} is out of range for this file ({total} lines)"
            raise Refusal(ErrorKind.MISSING, message)
        if lone_returns:
            rest = skip_lines(self._texts(lines, behaviour), first - 1)
        else:
            (onward := lines.hide_first(first - 1)).hide_after(limit)
            rest = self._texts(onward, behaviour)
        fitted = fit_lines(rest, most=limit, size=behaviour.output_limit)
        last = first + len(fitted.kept) - 1
        shown, offset = f"Showing lines {first}-{last}", behaviour.offset_of(last + 1)
        if fitted.by_size:
            kilobytes = (behaviour.output_limit or 0) / 1024
            footer = f"Output capped at {kilobytes:g} KB. {shown}. Use offset={offset} to continue."
        elif last < total:
            footer = f"{shown} of {total}. Use offset={offset} to continue."
        else:
            footer = f"End of file - total {total} lines"
        text = joined(f"{number}: " + line for number, line in enumerate(fitted.kept, first))
        return Answer(
            text + f"\n\n({footer})",
            says_capped=last < total,
            flags=(_RENUMBERED,) * bool(lone_returns),
            next_args={"offset": offset},
        )

    def _texts(self, hits: Iterable[Hit], behaviour: Behaviour) -> Iterator[TrackedText]:
        width = behaviour.line_limit
        for hit in hits:
            text = hit.text if hit.ending else hit.text.removesuffix("\r")
            text = text.removeprefix("\ufeff") if hit.line == 1 and self.drops_mark else text
            for part in text.split("\r"):
                mark = f"... (line truncated to {width} chars)"
                yield Measure.UTF16.clip(quote(hit, part), width, mark)


def _with_returns(lines: Lines) -> Iterator[bytes]:
    return (raw for raw in lines.source.file.lines(1, lines.cancel) if b"\r" in raw)


def _folder(path: str, first: int, limit: int, context: Context) -> Answer:
    def name(entry: str) -> str:
        return os.path.basename(entry) + "/" * leads_to_folder(entry, context)

    entries = entries_of(path, replace(context, behaviour=LISTING))
    page = (
        entries.ordered(lambda entry: locale_key(name(entry)))
        .hide_first(first - 1)
        .hide_after(limit)
    )
    following = context.behaviour.offset_of(first + len(page))
    footer = f"{len(entries)} entries"
    if is_truncated := first - 1 + len(page) < len(entries):
        advice = f"Use 'offset' parameter to read beyond entry {following}"
        footer = f"Showing {len(page)} of {footer}. {advice}"
    text = joined(quote(hit, name(hit.path)) for hit in page) + f"\n\n({footer})"
    text = _wrapped(path, "directory", "entries", text)
    return Answer(text, is_truncated, len(entries), next_args={"offset": following})


def _wrapped(path: str, kind: str, tag: str, body: Text) -> TrackedText:
    return TrackedText(f"<path>{path}</path>\n<type>{kind}</type>\n<{tag}>\n", body, f"\n</{tag}>")


def _not_found(path: str, context: Context) -> Refusal:
    folder, wanted = os.path.dirname(path), os.path.basename(path).lower()
    if is_under_a_file(path):
        return Refusal(ErrorKind.MISSING, f"BadResource: FileSystem.stat ({path})")
    names = names_beside(path, context)
    alike = [
        f"{folder}/{name}" for name in names if wanted in name.lower() or name.lower() in wanted
    ]
    hint = "\n".join(["\n\nDid you mean one of these?", *alike[:_SUGGESTIONS]]) if alike else ""
    return Refusal(ErrorKind.MISSING, f"File not found: {path}{hint}")


def _medium(path: str, head: bytes) -> str | None:
    if head.startswith(b"%PDF-") or path.lower().endswith(".pdf"):
        return "PDF"
    kind = image_type(head)
    is_image = kind != "image/bmp" if kind else path.lower().endswith(_IMAGE_ENDINGS)
    return "Image" if is_image else None


def _is_binary(path: str, head: bytes) -> bool:
    controls = len(head) - len(head.translate(None, _CONTROLS))
    is_named_so = os.path.splitext(path)[1].lower() in _BINARY_ENDINGS
    return is_named_so or b"\0" in head or controls > _MOST_CONTROLS * len(head)


def _is_secret(path: str) -> bool:
    return fnmatch(path + ".", "*.env.*") and not path.endswith(".env.example")


READ = Tool(
    "read",
    ToolKind.READ,
    (
        Param("filePath", role=Role.PATH, required=True),
        Param("offset", int, role=Role.OFFSET, minimum=0),
        Param("limit", int, role=Role.LIMIT, minimum=0),
    ),
    Read(),
    Behaviour(limit=2000, line_limit=2000, output_limit=50 * 1024, says_cap=True, says_total=True),
    prepare=without_nulls,
    parse_reply=reply_parser.read,
    cap_notices=reply_parser.READ_CAP_NOTICES,
)
