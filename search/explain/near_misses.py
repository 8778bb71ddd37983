"""What an empty result would have found, had one thing been different."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.explain.candidates import calls_searching_for
from grepglass.search.explain.command_edits import editor_for, shell_mistakes
from grepglass.search.explain.edits import ArgumentMistake, CallEditor, calls_with_pattern
from grepglass.search.explain.interpretations import (
    ACROSS_LINES,
    glob_interpretations,
    pattern_interpretations,
    spanning_lines,
)
from grepglass.search.model import Call, Cause, DenyRule, HiddenGroup, Reply
from grepglass.search.pipeline.searches import AreaSearch, LineSearch
from grepglass.search.pipeline.tool import ToolKind

_PLACES = {
    Cause.IGNORED: ("an ignored file", "ignored files"),
    Cause.DOTFILE: ("a dotfile", "dotfiles"),
    Cause.BINARY: ("a binary file", "binary files"),
    Cause.EXCLUDED: ("a file that the harness excludes", "files that the harness excludes"),
}

_Attempt = tuple[Cause, str, Call | None]
"""A cause, the condition that names it, and a call that relaxes it."""


@dataclass(frozen=True, slots=True)
class NearMiss:
    """How many results a search would have had under one condition."""

    cause: Cause
    count: int
    condition: str
    call: Call | None = None
    """The call that finds them. None for hidden matches, which are in the reply's groups."""

    def __str__(self) -> str:
        return f"{self.count:,} {self.condition}"

    def to_json(self) -> dict[str, Any]:
        fields = {"cause": self.cause.value, "count": self.count, "condition": self.condition}
        return fields | {"call": self.call and self.call.to_json()}


@dataclass(frozen=True, slots=True)
class NearMisses:
    """All that one empty search nearly found."""

    misses: tuple[NearMiss, ...] = ()
    tried: tuple[str, ...] = ()
    """Every condition under which the search was run again, whatever that found."""

    def __bool__(self) -> bool:
        return bool(self.misses)

    @property
    def sentence(self) -> str:
        return "; ".join(["0 matches", *map(str, self.misses)])


def find_near_misses(
    engine: Engine,
    reply: Reply,
    cancel: CancelToken | None = None,
    *,
    is_worth_trying: Callable[[Cause], bool] = lambda _: True,
) -> NearMisses:
    """Only a search that ran and showed nothing has near misses."""
    if reply.shown or reply.error:
        return NearMisses()
    engine = engine.assuming_unchanged()
    sources = engine.sources_of(reply.call, cancel)
    source = next((source for source in sources if isinstance(source, AreaSearch)), None)
    editor = editor_for(engine.profile, reply.call, engine.roots.cwd, source)
    if not editor or editor.tool.kind in (ToolKind.READ, ToolKind.SEARCH, ToolKind.LIST):
        return NearMisses()
    mistakes = chain(
        shell_mistakes(engine, reply.call, cancel or CancelToken()),
        (each for each in editor.mistakes() if not each.control),
    )
    found: dict[Cause, NearMiss] = {}
    answered: list[str] = []
    for cause, condition, call in _attempts(editor, source, mistakes):
        if not call or call == reply.call or cause in found or condition in answered:
            continue
        if is_worth_trying(cause) and (total := engine.total_of(call, cancel)) is not None:
            answered.append(condition)
            if (count := total - (reply.total or 0)) and not _shows_denied_file(
                engine, call, cancel
            ):
                found[cause] = NearMiss(cause, count, condition, call)
    relaxed = [miss for miss in found.values() if miss.count > 0]
    return NearMisses((*relaxed, *_hidden_matches(reply.groups or ())), tuple(answered))


def _shows_denied_file(engine: Engine, call: Call, cancel: CancelToken | None) -> bool:
    """A command can walk into a file that the user has denied. We suggest no such command."""
    rows = engine.results_of(call, cancel) if engine.profile.applied else ()
    return any(
        engine.profile.rule_denying(os.path.join(engine.roots.cwd, row.path)) for row in rows
    )


def _attempts(
    editor: CallEditor, source: AreaSearch | None, mistakes: Iterator[ArgumentMistake]
) -> Iterator[_Attempt]:
    for mistake in mistakes:
        yield mistake.cause, f"once a mistake is mended: {mistake.effect}", mistake.call
    if isinstance(source, LineSearch):
        for cause, wanted, condition in pattern_interpretations(source.pattern):
            yield from (
                (cause, condition, c) for c in calls_with_pattern(editor, source.pattern, wanted)
            )
        if " " in source.pattern.text and ".*" not in source.pattern.text:
            wrapped = calls_searching_for(editor, source.pattern, spanning_lines(source.pattern))
            yield from ((Cause.MULTI_LINE, ACROSS_LINES, call) for call in wrapped)
        if editor.glob:
            yield Cause.GLOB, "without the glob", editor.with_glob(None)
    elif editor.glob:
        for cause, glob in glob_interpretations(editor.glob):
            condition = "if case is ignored" if cause is Cause.CASE else f"with {glob}"
            yield cause, condition, editor.with_glob(glob)
    if source and not source.inventory.covers(editor.root):
        yield Cause.OUTSIDE_PATH, "outside the path", editor.with_path(editor.root)


def _hidden_matches(groups: tuple[HiddenGroup, ...]) -> Iterator[NearMiss]:
    for cause in dict.fromkeys(group.cause for group in groups):
        own = [group for group in groups if group.cause is cause]
        condition = own[0].label
        if all(isinstance(group.rule, DenyRule) for group in own):
            condition = f"denied by {', '.join(str(group.rule) for group in own)}"
        elif cause in _PLACES:
            one, several = _PLACES[cause]
            files = {path for group in own for path in group.files()}
            condition = f"in {several if len(files) > 1 else one}"
        yield NearMiss(cause, sum(group.count for group in own), condition)
