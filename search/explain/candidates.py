"""Proposes changes to a call that might overcome one miss, the smallest first."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.explain.command_edits import editor_for
from grepglass.search.explain.diagnosis import Miss
from grepglass.search.explain.edits import CallEditor, calls_with_pattern
from grepglass.search.explain.interpretations import (
    WHOLE_LINE,
    as_regex,
    glob_interpretations,
    longest_words,
    pattern_interpretations,
    swap_syntax,
    without_lookaround,
    word_fragments,
)
from grepglass.search.explain.target import Target
from grepglass.search.harnesses.profile import Verification
from grepglass.search.harnesses.translation import call_for, command_line, translate
from grepglass.search.model import Call, Cause
from grepglass.search.pipeline.params import Role, Switch
from grepglass.search.pipeline.searches import AreaSearch, FileList, LineSearch
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.globs import escape_glob
from grepglass.search.scope.roots import ancestors, is_under

Candidates = Iterator[Call | None]
"""None stands for a change that this tool has no way to make."""

_CUT_SHORT = (Cause.LINE_CUT, Cause.OFFSET, Cause.CAP)
_PATTERN_CAUSES = (Cause.CASE, Cause.DIALECT, Cause.MULTI_LINE, Cause.LINE_ENDING, Cause.ENCODING)
_SCOPE_SWITCHES = {
    Cause.IGNORED: Switch.IGNORED,
    Cause.DOTFILE: Switch.DOTFILES,
    Cause.SYMLINK: Switch.LINKS,
    Cause.BINARY: Switch.BINARY,
}
_FIRST_LINES = 200
_MOST_FOLDERS = 3
_MOST_WORDS = 3


@dataclass(frozen=True, slots=True)
class CandidateCalls:
    """The calls that are worth trying after `call` missed `target` as `miss` says."""

    engine: Engine
    target: Target
    call: Call
    miss: Miss
    cancel: CancelToken

    def with_same_tool(self) -> Candidates:
        if not (editor := self._editor()):
            return
        cause, source = self.miss.cause, self.miss.source
        is_about_pattern = cause in _PATTERN_CAUSES or self.miss.obstacle is not None
        # Some mistakes need a second call, their control, to confirm them. `RemedySearch` handles
        # those.
        yield from (mistake.call for mistake in editor.mistakes() if not mistake.control)
        if switch := _SCOPE_SWITCHES.get(cause):
            yield editor.with_switch(switch)
        if cause in _CUT_SHORT or editor.tool.kind is ToolKind.READ:
            yield from editor.past_the_cap(self._index_of_target(editor), self.target.line)
        if cause is Cause.RANK:
            yield editor.with_arguments({Role.LIMIT: self.miss.rank})
        if is_about_pattern or cause is Cause.ERROR:
            yield from self._with_other_pattern(editor)
        if cause is Cause.LINE_CUT:
            return
        if editor.glob and (cause is Cause.GLOB or isinstance(source, FileList)):
            yield from (editor.with_glob(glob) for _, glob in glob_interpretations(editor.glob))
        if not (is_about_pattern and isinstance(source, LineSearch)):
            yield from self._aimed_at_target(editor)

    def reads(self) -> Candidates:
        """Suggest reading the line, if the call found it and then cut it short."""
        if self.miss.cause in _CUT_SHORT and self.target.line is not None:
            values = {Role.PATH: self.target.shown, Role.OFFSET: self.target.line, Role.LIMIT: 1}
            with suppress(GrepglassError):
                profile, root = self.engine.profile, self.engine.roots.cwd
                yield translate(profile, ToolKind.READ, values, root).call

    def through_shell(self) -> Candidates:
        """The same search, typed into the harness's shell."""
        shell, editor = self.engine.profile.tool(ToolKind.SHELL), self._editor()
        ranks_files = editor is not None and editor.tool.kind is ToolKind.SEARCH
        if not shell or ranks_files:
            return
        root = self.engine.roots.cwd
        # The agent's shell may have left the root, so the absolute path is tried as well.
        relative = [self.target.shown] if is_under(self.target.path, root) else []
        for path in (*relative, self.target.path):
            for line in self._command_lines(path, editor):
                yield call_for(shell, {Role.COMMAND: line}, root).call

    def _editor(self) -> CallEditor | None:
        return editor_for(self.engine.profile, self.call, self.engine.roots.cwd, self.miss.source)

    def _with_other_pattern(self, editor: CallEditor) -> Candidates:
        cause, source, obstacle = self.miss.cause, self.miss.source, self.miss.obstacle
        if obstacle and obstacle.encoding:
            yield editor.with_encoding(obstacle.encoding)
        if not isinstance(source, LineSearch):
            if cause is Cause.CASE:
                yield editor.with_switch(Switch.IGNORE_CASE)
            if editor.pattern:  # The call was refused before any search began.
                yield from _rewordings(editor, editor.pattern, None)
            return
        if cause is Cause.LINE_ENDING:
            yield editor.with_switch(Switch.CRLF)
        yield from _rewordings(editor, source.pattern, obstacle.pattern if obstacle else None)
        is_unreadable_encoding = obstacle is not None and obstacle.encoding is not None
        if cause in (Cause.MULTI_LINE, Cause.ENCODING) and not is_unreadable_encoding:
            yield from map(editor.with_pattern, longest_words(source.pattern)[:_MOST_WORDS])
            yield from map(editor.with_pattern, word_fragments(source.pattern))

    def _aimed_at_target(self, editor: CallEditor) -> Candidates:
        """Point the call at the target's folders, the widest first, and then at its name."""
        cause, source, kind = self.miss.cause, self.miss.source, editor.tool.kind
        path, name = self.target.path, escape_glob(os.path.basename(self.target.path))
        folders = [up for up in reversed(ancestors(path)) if self.engine.roots.contains(up)]
        if isinstance(source, AreaSearch) and source.inventory.covers(path):
            tops = source.inventory.tops.values()
            folders = [up for up in folders if not any(is_under(top, up) for top in tops)]
        if cause in (Cause.GLOB, Cause.ERROR, *_PATTERN_CAUSES):
            yield editor.with_glob(None)
            yield editor.with_glob("**/" + name)
        paths: list[str] = []
        if cause is not Cause.GLOB and kind is not ToolKind.READ:
            paths += [*folders[:_MOST_FOLDERS], *folders[-1:]]
        if kind not in (ToolKind.FIND, ToolKind.LIST):
            paths.append(path)
        for each in paths:
            yield editor.with_path(each)
            yield editor.with_absolute_path(each)
        yield editor.with_glob(name)

    def _index_of_target(self, editor: CallEditor) -> int | None:
        """The target's place among all the results that paging reaches, from 0."""
        target, source = self.target, self.miss.source
        if not source or editor.tool.kind is ToolKind.READ or target.path not in source.reached:
            return None
        order = editor.tool.behaviour.order.key
        paths = sorted(source.reached, key=order) if order else list(source.reached)
        before = sum(source.reached[path] for path in paths[: paths.index(target.path)])
        within = source.index_of(target.path, target.line, self.cancel) if target.line else 0
        return before + (within or 0)

    def _command_lines(self, path: str, editor: CallEditor | None) -> Iterator[str]:
        source, line = self.miss.source, self.target.line
        is_read = editor is not None and editor.tool.kind is ToolKind.READ
        # A search that failed, or that filtered a pipe, leaves its pattern in no source.
        typed = editor.pattern if editor else None
        if pattern := source.pattern if isinstance(source, LineSearch) else typed:
            # Another harness's agent may have ripgrep, though this machine has not.
            lacks_rg = self.engine.profile.evidence is Verification.OURS and not RIPGREP.available
            yield from _grep_commands(pattern, path, prefers_grep=lacks_rg)
        elif isinstance(source, FileList) or not (line or is_read):
            folder, name = os.path.split(path)
            yield shlex.join(["find", os.path.join(".", folder), "-name", escape_glob(name)])
        else:
            script = f"{line}p" if line else f"1,{_FIRST_LINES}p"
            if self.miss.cause in _CUT_SHORT:
                yield shlex.join(["sed", "-n", script, os.path.join(".", path)])
            # The pattern matches the whole line, so that a cut anywhere in it is noticed.
            every_line = command_line(ToolKind.GREP, {Role.PATTERN: WHOLE_LINE, Role.PATH: path})
            yield f"{every_line} | sed -n {script}"


def calls_searching_for(editor: CallEditor, typed: Pattern, wanted: Pattern) -> Candidates:
    """As `calls_with_pattern`, but also where both the text and the multiline switch change."""
    if not (wanted.multiline and not typed.multiline and wanted.text != typed.text):
        yield from calls_with_pattern(editor, typed, wanted)
        return
    reworded = editor.with_pattern(wanted.text)
    if reworded and (second := editor_for(editor.profile, reworded, editor.root, None)):
        yield second.with_switch(Switch.MULTILINE)


def _rewordings(editor: CallEditor, typed: Pattern, matching: Pattern | None) -> Candidates:
    """Yield calls with other patterns.

    `matching` is a pattern that is known to match. It is None if the typed one was rejected.
    """
    if matching:
        yield from calls_searching_for(editor, typed, matching)
    else:
        yield editor.with_switch(Switch.PERL)
        for interpretation in pattern_interpretations(typed):
            yield from calls_with_pattern(editor, typed, interpretation.pattern)
    if typed.text.startswith("-"):
        yield editor.with_pattern("[-]" + typed.text[1:])
    yield editor.with_pattern(without_lookaround(typed.text))


def _grep_commands(pattern: Pattern, path: str, *, prefers_grep: bool) -> Iterator[str]:
    if pattern.basic and not pattern.literal:
        pattern = replace(pattern, text=swap_syntax(pattern.text))
    values = {
        Role.PATTERN: pattern.text,
        Role.IGNORE_CASE: pattern.ignore_case,
        Role.PATH: path,
        Role.LITERAL: pattern.literal,
        Role.MULTILINE: pattern.multiline,
    }
    yield command_line(ToolKind.GREP, values, prefers_grep=prefers_grep)
    # Printing only the text around the match gets a long line past a cut.
    regex = as_regex(pattern.text) if pattern.literal else pattern.text
    flags = ["-n", "-o", "-i"] if pattern.ignore_case else ["-n", "-o"]
    yield shlex.join(["rg", *flags, "-e", f".{{0,80}}(?:{regex}).{{0,80}}", "--", path])
