"""Finds the files that a profile's reader refuses, or does not show in one read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import le
from typing import Any, TypeVar

from more_itertools import map_reduce

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.explain.blind_spots.file_sizes import FileSizes, Sizes
from grepglass.search.explain.diagnosis import CAUSE_OF_REFUSAL
from grepglass.search.harnesses.translation import translate
from grepglass.search.model import Cause, Reply, Rule
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.selection import cap_of
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Exclusion

T = TypeVar("T")

_LONGEST_REASON = 200
_BINARY_SAMPLE = 24


@dataclass(frozen=True, slots=True)
class RefusedFile:
    """A file of which a plain read shows nothing."""

    path: str
    cause: Cause
    rule: Rule | None
    reason: str | None
    """The reader's own words. It is None if this file itself was not read."""

    def to_json(self) -> dict[str, Any]:
        rule = self.rule and str(self.rule)
        return {"path": self.path, "cause": self.cause.value, "rule": rule, "reason": self.reason}


@dataclass(frozen=True, slots=True)
class LongFile:
    """A file of which a plain read shows only a part."""

    path: str
    lines: int
    shown: int | None
    """How many lines a read shows. It is None where we did not read the file and cannot tell."""
    rule: Rule | None

    def to_json(self) -> dict[str, Any]:
        rule = self.rule and str(self.rule)
        return {"path": self.path, "lines": self.lines, "shown": self.shown, "rule": rule}


@dataclass(frozen=True, slots=True)
class UntriedFile:
    """A file whose read grepglass cannot imitate, such as an image's."""

    path: str


ReadProblem = RefusedFile | LongFile | UntriedFile


class _TriedFiles:
    """The files of one kind that have been read, and how each fared."""

    def __init__(self) -> None:
        self._tried: list[tuple[Sizes, ReadProblem | None]] = []
        self._were_refused_for_content: set[bool] = set()

    def add(self, sizes: Sizes, problem: ReadProblem | None) -> None:
        cause = problem.cause if isinstance(problem, RefusedFile) else None
        self._were_refused_for_content.add(cause not in (None, Cause.TOO_LARGE))
        self._tried.append((sizes, problem))

    @property
    def agree_on_content(self) -> bool:
        """Whether enough were read, and the reader refused all or none for their content."""
        return len(self._tried) >= _BINARY_SAMPLE and len(self._were_refused_for_content) == 1

    def has_shown_larger_than(self, sizes: Sizes) -> bool:
        """Whether the reader has shown a file whole that is at least this large in every way."""
        return any(all(map(le, sizes, other)) for other, problem in self._tried if not problem)

    def larger_than(self, sizes: Sizes) -> list[ReadProblem | None]:
        return [problem for other, problem in self._tried if all(map(le, sizes, other))]

    def smaller_than(self, sizes: Sizes) -> list[ReadProblem | None]:
        return [problem for other, problem in self._tried if all(map(le, other, sizes))]


class ReaderTrial:
    """Tries one profile's reader on many files, with few reads.

    Reading every file would take minutes. So if the reader treats a smaller and a larger file of
    one kind alike, we assume the same of the files whose sizes lie between them.
    """

    def __init__(self, engine: Engine, sizes: FileSizes, cancel: CancelToken) -> None:
        self._engine, self._sizes, self._cancel = engine, sizes, cancel
        reader = engine.profile.tool(ToolKind.READ)
        self._behaviour = reader.behaviour if reader else Behaviour()

    def problems(
        self, files: Mapping[str, Exclusion | None], *, read_all: bool = False
    ) -> list[ReadProblem]:
        """List the files that the reader refuses or cuts, largest first.

        `files` maps each path to the rule that hides it from grep, if any. With `read_all`, each
        file in the list is really read, so no detail of its problem is left unknown.
        """
        sizes = self._sizes
        paths = [path for path in files if sizes.of(path).bytes]
        denial = self._engine.profile.rule_denying
        kinds = map_reduce(paths, lambda path: (sizes.of(path).kind, files[path], denial(path)))
        found = {
            path: problem
            for alike in kinds.values()
            for path, problem in self._problems_of_one_kind(alike, read_all)
            if problem
        }
        return [found[path] for path in sorted(found, key=sizes.of, reverse=True)]

    def _problems_of_one_kind(
        self, paths: Sequence[str], read_all: bool
    ) -> Iterator[tuple[str, ReadProblem | None]]:
        limits = self._behaviour.limit, self._behaviour.line_limit
        measured = sorted((self._sizes.as_read(path, *limits), path) for path in paths)
        kind = self._sizes.of(paths[0]).kind
        tried = _TriedFiles()
        for sizes, path in _by_halves(measured):
            problem = None
            # Readers sniff other files in many ways, so only a sample that agrees tells anything.
            if kind.is_plain_text or (
                kind.binary_start and tried.agree_on_content and not read_all
            ):
                if tried.has_shown_larger_than(sizes):
                    continue
                if not read_all:
                    neighbours = tried.smaller_than(sizes), tried.larger_than(sizes)
                    problem = self._between(path, *neighbours)
            if not problem:
                tried.add(sizes, problem := self._read(path))
            yield path, problem

    def _between(
        self, path: str, smaller: list[ReadProblem | None], larger: list[ReadProblem | None]
    ) -> ReadProblem | None:
        """Infer a file's problem from the one that a smaller and a larger file share."""
        outcomes, shown = set(map(_outcome, smaller)), self._engine.roots.display(path)
        match next((problem for problem in larger if _outcome(problem) in outcomes), None):
            case RefusedFile() as refused:
                return replace(refused, path=shown, reason=None)
            case LongFile() as long_file if self._sizes.of(path).kind.is_plain_text:
                at_limit = long_file.shown if long_file.rule == self._line_cap else None
                return LongFile(shown, self._sizes.of(path).lines, at_limit, long_file.rule)
            case UntriedFile():
                return UntriedFile(shown)
        return None

    @property
    def _line_cap(self) -> Rule:
        return cap_of(self._behaviour.limit or 0)

    def _read(self, path: str) -> ReadProblem | None:
        engine, shown = self._engine, self._engine.roots.display(path)
        request = translate(engine.profile, ToolKind.READ, {Role.PATH: shown}, engine.roots.cwd)
        return _problem_in(engine.call(request.call, cancel=self._cancel), shown)


def _by_halves(items: Sequence[T]) -> Iterator[T]:
    """The last item, then the one at the half, then those at the quarters, and so on."""
    step = 1 << len(items).bit_length()
    yield items[-1]
    while step := step // 2:
        yield from items[step - 1 : -1 : 2 * step]


def _outcome(problem: ReadProblem | None) -> tuple[object, ...]:
    """A key that is equal for two files if the reader treated them alike."""
    return type(problem), getattr(problem, "cause", None), getattr(problem, "rule", None)


def _problem_in(reply: Reply, path: str) -> ReadProblem | None:
    group, error = next(iter(reply.groups or ()), None), reply.error
    rule = group.rule if group else None
    if error and error.kind is ErrorKind.NOT_REPLAYED:
        return UntriedFile(path)
    if shown := reply.shown:
        return LongFile(path, reply.total or 0, shown, rule) if reply.capped else None
    if error:
        cause = CAUSE_OF_REFUSAL.get(error.kind, group.cause if group else Cause.ERROR)
        return RefusedFile(path, cause, rule, _on_one_line(error.message))
    # With no error and nothing hidden, the file went as an attachment, as an image does.
    return RefusedFile(path, group.cause, rule, _on_one_line(reply.text)) if group else None


def _on_one_line(reason: str) -> str:
    return " ".join(reason.split())[:_LONGEST_REASON]
