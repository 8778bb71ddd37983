"""Finds the files that a profile's reader refuses, or does not show in one read."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.explain.diagnosis import CAUSE_OF_REFUSAL
from grepglass.search.harnesses.translation import translate
from grepglass.search.model import Cause, Reply, Rule
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind

_BLOCK_BYTES = 1024 * 1024
_LONGEST_REASON = 200


class FileSize(NamedTuple):
    bytes: int
    lines: int

    def fits_in(self, other: "FileSize") -> bool:
        return self.bytes <= other.bytes and self.lines <= other.lines


@dataclass(frozen=True, slots=True)
class RefusedFile:
    """A file of which a plain read shows nothing."""

    path: str
    cause: Cause
    rule: Rule | None
    reason: str

    def to_json(self) -> dict[str, Any]:
        rule = self.rule and str(self.rule)
        return {"path": self.path, "cause": self.cause.value, "rule": rule, "reason": self.reason}


@dataclass(frozen=True, slots=True)
class LongFile:
    """A file of which a plain read shows only a part."""

    path: str
    lines: int
    shown: int
    rule: Rule | None

    def to_json(self) -> dict[str, Any]:
        rule = self.rule and str(self.rule)
        return {"path": self.path, "lines": self.lines, "shown": self.shown, "rule": rule}


@dataclass(frozen=True, slots=True)
class UntriedFile:
    """A file whose read grepglass cannot imitate, such as an image's."""

    path: str


ReadProblem = RefusedFile | LongFile | UntriedFile


def measure_file(path: str) -> FileSize:
    """A file that cannot be read counts as empty; trying to read it then gives the reason."""
    size = lines = 0
    try:
        with open(path, "rb") as file:
            for block in iter(partial(file.read, _BLOCK_BYTES), b""):
                size, lines = size + len(block), lines + block.count(b"\n")
    except OSError:
        return FileSize(0, 0)
    return FileSize(size, lines)


def try_reads(
    engine: Engine, files: Iterable[tuple[str, FileSize, bool]], cancel: CancelToken
) -> Iterator[ReadProblem]:
    """Read the files, largest first. Each comes with its size, and whether it is unusual.

    Reading every file would take minutes. So an ordinary file is taken to be shown whole once
    one with the same ending, and at least as many bytes and lines, was.
    """
    shown_whole: dict[str, list[FileSize]] = {}
    for path, size, is_unusual in sorted(files, key=lambda file: file[1], reverse=True):
        alike = shown_whole.setdefault(os.path.splitext(path)[1], [])
        if not size.bytes or (not is_unusual and any(map(size.fits_in, alike))):
            continue
        shown = engine.roots.display(path)
        request = translate(engine.profile, ToolKind.READ, {Role.PATH: shown}, engine.roots.cwd)
        if problem := _problem_in(engine.call(request.call, cancel=cancel), shown):
            yield problem
        elif not is_unusual:
            alike.append(size)


def _problem_in(reply: Reply, path: str) -> ReadProblem | None:
    group, error = next(iter(reply.groups or ()), None), reply.error
    rule = group.rule if group else None
    if error and error.kind is ErrorKind.NOT_REPLAYED:
        return UntriedFile(path)
    if reply.shown:
        is_cut = reply.capped and reply.total is not None
        return LongFile(path, reply.total or 0, reply.shown, rule) if is_cut else None
    if error:
        cause = CAUSE_OF_REFUSAL.get(error.kind, group.cause if group else Cause.ERROR)
        return RefusedFile(path, cause, rule, _on_one_line(error.message))
    # With no error and nothing hidden, the file went as an attachment, as an image does.
    return RefusedFile(path, group.cause, rule, _on_one_line(reply.text)) if group else None


def _on_one_line(reason: str) -> str:
    return " ".join(reason.split())[:_LONGEST_REASON]
