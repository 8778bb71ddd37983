"""Finds the smallest change to a call that shows the target, by running the candidates."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress

from grepglass.search.backends.matcher import Pattern
from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.explain.command_edits import editor_for
from grepglass.search.explain.diagnosis import Miss, diagnose
from grepglass.search.explain.edits import ArgumentMistake, CallEditor, Switch, calls_with_pattern
from grepglass.search.explain.interpretations import (
    WHOLE_LINE,
    as_regex,
    glob_interpretations,
    pattern_interpretations,
    swap_syntax,
    without_lookaround,
)
from grepglass.search.explain.target import Target
from grepglass.search.harnesses.translation import call_for, command_line, translate
from grepglass.search.model import Call, Cause, FlagKind, Reply
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.searches import AreaSearch, FileList, LineSearch
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.globs import escape_glob
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.shell.programs.ripgrep import SEARCHED_STDIN

_MOST_TRIES = 60
_MOST_CHANGES = 4
_FIRST_LINES = 200
_RED = "\x1b[31m"
_WORTH_A_READ = (Cause.LINE_CUT, Cause.OFFSET, Cause.CAP)
_PATTERN_CAUSES = (Cause.CASE, Cause.DIALECT, Cause.LINE_ENDING, Cause.ENCODING)
_PAST_THE_PATTERN = (Cause.EXCLUDED, Cause.IGNORED, Cause.DOTFILE, Cause.BINARY, Cause.CAP)
_SCOPE_SWITCHES = {
    Cause.IGNORED: Switch.IGNORED,
    Cause.DOTFILE: Switch.DOTFILES,
    Cause.SYMLINK: Switch.LINKS,
    Cause.BINARY: Switch.BINARY,
}

Candidates = Iterator[Call | None]


class RemedySearch:
    def __init__(self, engine: Engine, target: Target, cancel: CancelToken) -> None:
        self._engine, self._target, self._cancel = engine, target, cancel
        self._tried: list[Call] = []

    def find(self, reply: Reply, miss: Miss) -> Call | None:
        """The same tool first, then a read where that is fair, then the harness's shell."""
        if miss.cause in (Cause.NO_MATCH, Cause.MISSING):
            return None
        self._tried = [reply.call]
        if remedy := self._improved(reply, miss, (miss.cause,)):
            return remedy
        reads = self._reads() if miss.cause in _WORTH_A_READ else iter(())
        self._tried = [reply.call]
        if remedy := self._first_to_work(reads, None):
            return remedy
        typed = self._first_to_work(self._shell(reply.call, miss), ())
        return typed and self._uncoloured(typed)

    def slip_behind(self, call: Call, miss: Miss) -> tuple[ArgumentMistake, Call | None] | None:
        """The mistake that explains the miss, with a remedy.

        Where nothing matched, it is enough that the target matches without the mistake.
        """
        editor = editor_for(self._engine.profile, call, self._engine.roots.cwd, miss.source)
        partial, found_nothing = None, miss.cause is Cause.NO_MATCH or miss.rule == SEARCHED_STDIN
        for mistake in editor.mistakes() if editor else ():
            if not mistake.call:
                continue
            worked, reply, left = self._try(mistake.call)
            if worked:
                return mistake, mistake.call
            if found_nothing and left and left.cause in _PAST_THE_PATTERN:
                partial = partial or (mistake, reply, left)
        return (partial[0], self.find(*partial[1:])) if partial else None

    def _uncoloured(self, call: Call) -> Call:
        """On a terminal, ripgrep's colours break up the line that the model reads."""
        if _RED not in self._engine.call(call, cancel=self._cancel).text:
            return call
        editor = editor_for(self._engine.profile, call, self._engine.roots.cwd, None)
        plain = editor.with_switch(Switch.NO_COLOUR) if editor else None
        return plain if plain and self._try(plain)[0] else call

    def _improved(self, reply: Reply, miss: Miss, overcome: tuple[Cause, ...]) -> Call | None:
        editor = editor_for(self._engine.profile, reply.call, self._engine.roots.cwd, miss.source)
        if not editor or len(overcome) > _MOST_CHANGES:
            return None
        return self._first_to_work(self._changes(editor, miss), overcome)

    def _first_to_work(self, calls: Candidates, overcome: tuple[Cause, ...] | None) -> Call | None:
        """A change that only uncovers another cause is built on, if none works alone."""
        promising: dict[Cause, tuple[Reply, Miss]] = {}
        for call in calls:
            if not call or call in self._tried or len(self._tried) > _MOST_TRIES:
                continue
            self._tried.append(call)
            worked, reply, miss = self._try(call)
            if worked:
                return call
            if miss and miss.cause not in (*(overcome or ()), Cause.NO_MATCH):
                promising.setdefault(miss.cause, (reply, miss))
        for cause, (reply, miss) in promising.items() if overcome is not None else ():
            if remedy := self._improved(reply, miss, (*(overcome or ()), cause)):
                return remedy
        return None

    def _try(self, call: Call) -> tuple[bool, Reply, Miss | None]:
        reply, context = self._engine.trace(call, self._cancel)
        miss = diagnose(self._engine, reply, context, self._target)
        by_luck = reply.capped and any(f.kind is FlagKind.ORDER_VARIES for f in reply.flags)
        if not miss and by_luck:
            miss = Miss(Cause.CAP, source=context.sources[0])
        return not miss and not reply.error, reply, miss

    def _changes(self, editor: CallEditor, miss: Miss) -> Candidates:
        yield from (mistake.call for mistake in editor.mistakes())
        if switch := _SCOPE_SWITCHES.get(miss.cause):
            yield editor.with_switch(switch)
        if miss.cause in _WORTH_A_READ or editor.tool.kind is ToolKind.READ:
            yield from editor.past_the_cap(self._place(editor, miss), self._target.line)
        if miss.cause is Cause.RANK:
            yield editor.with_arguments({Role.LIMIT: miss.rank})
        if miss.cause in (*_PATTERN_CAUSES, Cause.ERROR):
            yield from _rewordings(editor, miss)
        if miss.cause is Cause.LINE_CUT:
            return
        if editor.glob and (miss.cause is Cause.GLOB or isinstance(miss.source, FileList)):
            yield from (editor.with_glob(glob) for _, glob in glob_interpretations(editor.glob))
        if miss.cause not in _PATTERN_CAUSES or not isinstance(miss.source, LineSearch):
            yield from self._aimed(editor, miss)

    def _aimed(self, editor: CallEditor, miss: Miss) -> Candidates:
        """Point the call at the target: by its folders, widest first, and then by its name."""
        path, name = self._target.path, escape_glob(os.path.basename(self._target.path))
        folders = [up for up in reversed(ancestors(path)) if self._engine.roots.contains(up)]
        if isinstance(miss.source, AreaSearch) and miss.source.inventory.covers(path):
            tops = miss.source.inventory.tops.values()
            folders = [up for up in folders if not any(is_under(top, up) for top in tops)]
        if miss.cause in (Cause.GLOB, Cause.ERROR, *_PATTERN_CAUSES):
            yield editor.with_glob(None)
            yield editor.with_glob("**/" + name)
        if miss.cause is not Cause.GLOB and editor.tool.kind is not ToolKind.READ:
            yield from map(editor.with_path, [*folders[:3], *folders[-1:]])
        if editor.tool.kind not in (ToolKind.FIND, ToolKind.LIST):
            yield editor.with_path(path)
        yield editor.with_glob(name)

    def _place(self, editor: CallEditor, miss: Miss) -> int | None:
        """The target's place among all the results that paging reaches, from 0."""
        target, source = self._target, miss.source
        if not source or editor.tool.kind is ToolKind.READ:
            return None
        order = editor.tool.behaviour.order.key
        paths = sorted(source.reached, key=order) if order else list(source.reached)
        if target.path not in source.reached:
            return None
        before = sum(source.reached[path] for path in paths[: paths.index(target.path)])
        within = source.index_of(target.path, target.line, self._cancel) if target.line else 0
        return before + (within or 0)

    def _reads(self) -> Candidates:
        target, profile = self._target, self._engine.profile
        if target.line is not None:
            values = {Role.PATH: target.shown, Role.OFFSET: target.line, Role.LIMIT: 1}
            with suppress(GrepglassError):
                yield translate(profile, ToolKind.READ, values, self._engine.roots.cwd).call

    def _shell(self, call: Call, miss: Miss) -> Candidates:
        """The same search, typed afresh."""
        if not (shell := self._engine.profile.tool(ToolKind.SHELL)):
            return
        root = self._engine.roots.cwd
        editor = editor_for(self._engine.profile, call, root, miss.source)
        if editor and editor.tool.kind is ToolKind.SEARCH:  # No command ranks files.
            return
        for line in _command_lines(miss, self._target, root, editor):
            yield call_for(shell, {Role.COMMAND: line}, root).call


def _rewordings(editor: CallEditor, miss: Miss) -> Candidates:
    if miss.obstacle and miss.obstacle.encoding:
        yield editor.with_encoding(miss.obstacle.encoding)
    if not isinstance(miss.source, LineSearch):
        if miss.cause is Cause.CASE:
            yield editor.with_switch(Switch.IGNORE_CASE)
        if typed := editor.pattern:  # Refused before any search began.
            yield from _rewordings_of(editor, typed, None)
        return
    if miss.cause is Cause.LINE_ENDING:
        yield editor.with_switch(Switch.CRLF)
    found = miss.obstacle.pattern if miss.obstacle else None
    yield from _rewordings_of(editor, miss.source.pattern, found)


def _rewordings_of(editor: CallEditor, typed: Pattern, found: Pattern | None) -> Candidates:
    """`found` is the reading that matched; a pattern that failed outright has none."""
    if not found:
        yield editor.with_switch(Switch.PERL)
    for wanted in (
        [found] if found else [reading.pattern for reading in pattern_interpretations(typed)]
    ):
        yield from calls_with_pattern(editor, typed, wanted)
    if typed.text.startswith("-"):
        yield editor.with_pattern("[-]" + typed.text[1:])
    yield editor.with_pattern(without_lookaround(typed.text))


def _command_lines(
    miss: Miss, target: Target, root: str, editor: CallEditor | None
) -> Iterator[str]:
    source, is_read = miss.source, editor and editor.tool.kind is ToolKind.READ
    typed = editor.pattern if editor else None  # A failed or a piped search leaves it in no source.
    path = target.shown if is_under(target.path, root) else target.path
    pattern = source.pattern if isinstance(source, LineSearch) else typed
    if not pattern and (isinstance(source, FileList) or not (target.line or is_read)):
        folder, name = os.path.split(path)
        yield shlex.join(["find", os.path.join(".", folder), "-name", escape_glob(name)])
        return
    if not pattern:  # A read. The whole line has to match, so that a cut in it is noticed.
        lines = f"{target.line}p" if target.line else f"1,{_FIRST_LINES}p"
        if miss.cause in _WORTH_A_READ:
            yield shlex.join(["sed", "-n", lines, os.path.join(".", path)])
        every_line = command_line(ToolKind.GREP, {Role.PATTERN: WHOLE_LINE, Role.PATH: path})
        yield f"{every_line} | sed -n {lines}"
        return
    text = swap_syntax(pattern.text) if pattern.basic and not pattern.literal else pattern.text
    values = {Role.PATTERN: text, Role.IGNORE_CASE: pattern.ignore_case, Role.PATH: path}
    values |= {Role.LITERAL: pattern.literal, Role.MULTILINE: pattern.multiline}
    yield command_line(ToolKind.GREP, values)
    near = f".{{0,80}}(?:{as_regex(text) if pattern.literal else text}).{{0,80}}"
    yield shlex.join(["rg", "-n", "-o", *["-i"] * pattern.ignore_case, "-e", near, "--", path])
