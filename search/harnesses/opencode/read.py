"""opencode's read: a file's numbered lines, or a folder's entries."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatch

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import reject_nulls
from grepglass.search.harnesses.kit.file_types import ATTACHED, BinaryGuard, image_type, sniff
from grepglass.search.harnesses.kit.folders import (
    LISTING,
    entries_of,
    name_with_slash,
    sibling_names,
)
from grepglass.search.harnesses.kit.instructions import unsent_instructions
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.kit.reading import Lines, hide_and_refuse
from grepglass.search.harnesses.opencode import reply_parser
from grepglass.search.harnesses.opencode.arguments import located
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

_BINARY = BinaryGuard(4096)
_IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_SUGGESTIONS = 3
_INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
_ASKS_FIRST = Flag(FlagKind.STAND_IN, "the harness asks the user first; this assumes a yes")
_RENUMBERED = Flag(FlagKind.MISLEADING, "a lone CR ends a line here, so numbers differ from grep's")


@dataclass(frozen=True, slots=True)
class OpencodeRead:
    """The tool's `run`. The fields are the points on which its fork differs."""

    path_name: str = "filePath"
    drops_mark: bool = True
    """Whether a byte order mark is left out of the first line."""

    def __call__(self, args: Args, context: Context) -> Answer:
        path = located(args[self.path_name], context)
        first = max(1, context.behaviour.line_at(args["offset"]))
        require_path(
            path,
            missing=lambda: _not_found(path, context),
            under_a_file=f"BadResource: FileSystem.stat ({path})",
        )
        if os.path.isdir(path):
            return _folder(path, first, args["limit"], context)
        if medium := attachment_kind(path):
            return Answer(f"{medium} read successfully", flags=(ATTACHED,))
        if _BINARY.refuses(path):
            hide_and_refuse(path, context, Cause.BINARY, f"Cannot read binary file: {path}")
        answer = self._page(context.read(path), first, args["limit"], context.behaviour)
        text = _wrapped(path, "file", "content", answer.text) + _reminder(path, context)
        asks = is_env_file(path) or not is_under(path, context.cwd)
        flags = (*answer.flags, _ASKS_FIRST) if asks else answer.flags
        return replace(answer, text=text, flags=flags)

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
            from_first = lines.hide_first(first - 1)
            from_first.hide_after(limit)
            rest = self._texts(from_first, behaviour)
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
            flags=(_RENUMBERED,) if lone_returns else (),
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


def _reminder(path: str, context: Context) -> str:
    files = unsent_instructions(path, _INSTRUCTION_FILES, context, skip=path)
    parts = "\n\n".join(f"Instructions from: {file}\n{text}" for file, text in files)
    return f"\n\n<system-reminder>\n{parts}\n</system-reminder>" if parts else ""


def _with_returns(lines: Lines) -> Iterator[bytes]:
    return (raw for raw in lines.source.file.lines(1, lines.cancel) if b"\r" in raw)


def _folder(path: str, first: int, limit: int, context: Context) -> Answer:
    entries = entries_of(path, replace(context, behaviour=LISTING))
    page = (
        entries.ordered(lambda entry: locale_key(name_with_slash(entry, context)))
        .hide_first(first - 1)
        .hide_after(limit)
    )
    following = context.behaviour.offset_of(first + len(page))
    footer = f"{len(entries)} entries"
    if is_truncated := first - 1 + len(page) < len(entries):
        advice = f"Use 'offset' parameter to read beyond entry {following}"
        footer = f"Showing {len(page)} of {footer}. {advice}"
    text = (
        joined(quote(hit, name_with_slash(hit.path, context)) for hit in page) + f"\n\n({footer})"
    )
    text = _wrapped(path, "directory", "entries", text)
    return Answer(text, is_truncated, len(entries), next_args={"offset": following})


def _wrapped(path: str, kind: str, tag: str, body: Text) -> TrackedText:
    return TrackedText(f"<path>{path}</path>\n<type>{kind}</type>\n<{tag}>\n", body, f"\n</{tag}>")


def _not_found(path: str, context: Context) -> str:
    folder = os.path.dirname(path)
    return f"File not found: {path}" + suggestions(path, f"{folder}/", context)


def suggestions(path: str, prefix: str, context: Context) -> str:
    """The words that offer the names beside a missing path which resemble it, if any do."""
    wanted = os.path.basename(path).lower()
    alike = [
        prefix + name
        for name in sibling_names(path, context)
        if wanted in name.lower() or name.lower() in wanted
    ]
    return "\n".join(["\n\nDid you mean one of these?", *alike[:_SUGGESTIONS]]) if alike else ""


def attachment_kind(path: str) -> str | None:
    """The word for a file that is attached rather than quoted."""
    if sniff(path, 5) == b"%PDF-" or path.lower().endswith(".pdf"):
        return "PDF"
    media_type = image_type(path)
    is_image = media_type != "image/bmp" if media_type else path.lower().endswith(_IMAGE_ENDINGS)
    return "Image" if is_image else None


def is_env_file(path: str) -> bool:
    return fnmatch(path + ".", "*.env.*") and not path.endswith(".env.example")


READ = Tool(
    "read",
    ToolKind.READ,
    (
        Param("filePath", role=Role.PATH, required=True),
        Param("offset", int, role=Role.OFFSET, minimum=0),
        Param("limit", int, role=Role.LIMIT, minimum=0),
    ),
    OpencodeRead(),
    Behaviour(limit=2000, line_limit=2000, output_limit=50 * 1024, says_cap=True, says_total=True),
    prepare=reject_nulls,
    parse_reply=reply_parser.read,
    cap_notices=reply_parser.READ_CAP_NOTICES,
)
