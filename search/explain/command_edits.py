"""Changes a call to a shell tool. How each program is changed is in that program's record."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from grepglass.search.backends.matcher import Pattern
from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.explain.edits import (
    ArgumentMistake,
    CallEditor,
    ToolCallEditor,
    calls_with_pattern,
)
from grepglass.search.explain.interpretations import pattern_interpretations
from grepglass.search.harnesses.profile import Profile
from grepglass.search.harnesses.translation import values_of
from grepglass.search.model import Call, Cause
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Role, Switch
from grepglass.search.pipeline.searches import AreaSearch, LineSearch
from grepglass.search.pipeline.source import Source
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.shell.commands import commands_in
from grepglass.search.shell.flow_mistakes import (
    names_quoted_by_git,
    names_split_by_xargs,
    skipped_searches,
)
from grepglass.search.shell.globbing import Globber
from grepglass.search.shell.program import inner_of, kind_of, program_of
from grepglass.search.shell.quoting_mistakes import quoting_mistakes
from grepglass.search.shell.rewriting import CommandRewriter, LineMistake
from grepglass.search.shell.steps import steps_in, unwrapped, without_other_work
from grepglass.search.shell.syntax.command import ParsedCommand

_SEARCHES = (ToolKind.GREP, ToolKind.FIND, ToolKind.LIST)


def editor_for(profile: Profile, call: Call, root: str, source: Source | None) -> CallEditor | None:
    """The editor for any call. In a line of several commands, `source` picks the one to change."""
    if not (tool := profile.tool_for(call)):
        return None
    if tool.kind is not ToolKind.SHELL:
        return ToolCallEditor(profile, tool, call, root)
    line = values_of(tool, call).get(Role.COMMAND)
    dialect = tool.behaviour.shell or ShellDialect.BASH
    if not isinstance(line, str) or not (
        commands := _with_inner_commands(unwrapped(line, dialect).text)
    ):
        return None
    command = min(commands, key=lambda each: _likeliest_first(each, source))
    cwd = source.inventory.area.cwd if isinstance(source, AreaSearch) else None
    return CommandEditor(profile, tool, call, root, command, cwd)


def shell_mistakes(engine: Engine, call: Call, cancel: CancelToken) -> Iterator[ArgumentMistake]:
    """The ways in which the shell may have changed a call's words. The call need not replay."""
    editor = editor_for(engine.profile, call, engine.roots.cwd, None)
    if isinstance(editor, CommandEditor):
        line, dialect = editor.line, editor.dialect
        is_zsh = dialect is ShellDialect.ZSH
        globber = Globber(editor.start_folder, engine.roots, cancel, is_recursive=is_zsh)
        for mistake in quoting_mistakes(line, dialect, globber):
            lines = (mistake.corrected, mistake.control)
            corrected, control = (without_other_work(each or "", dialect) for each in lines)
            yield from editor.as_calls([mistake._replace(corrected=corrected, control=control)])


def flow_mistakes(engine: Engine, context: Context, error: str) -> Iterator[ArgumentMistake]:
    """The ways in which a line that was replayed in `context` kept its own search from running."""
    editor = editor_for(engine.profile, context.call, engine.roots.cwd, None)
    if isinstance(editor, CommandEditor):
        line, dialect, folder = editor.line, editor.dialect, editor.start_folder
        skipped = skipped_searches(line, dialect, folder, context.skipped_steps, error)
        yield from editor.as_calls(skipped)
        yield from editor.as_calls(names_quoted_by_git(line, dialect))
        yield from editor.as_calls(names_split_by_xargs(line, dialect))


class CommandEditor(CallEditor):
    """Changes one command of a line. All that is not changed stays as it was typed."""

    def __init__(
        self,
        profile: Profile,
        tool: Tool,
        call: Call,
        root: str,
        command: ParsedCommand,
        cwd: str | None,
    ) -> None:
        """`cwd` is the folder that the command ran in, if a replay has shown that."""
        super().__init__(profile, tool, call, root)
        inner = unwrapped(self.values[Role.COMMAND], tool.behaviour.shell or ShellDialect.BASH)
        self.line, self.dialect, self._wrap = inner.text, inner.dialect, inner.wrap
        self.start_folder = os.path.join(root, self.values.get(Role.WORKDIR, ""))
        self._command, self._cwd = command, cwd or self._folder_of(command)
        self._rewriter = self._rewriter_for(command)
        commands = _with_inner_commands(self.line)
        later = commands[commands.index(command) + 1 :]
        self._filters = list(takewhile(_continues_a_pipeline, later))

    @property
    def glob(self) -> str | None:
        return self._rewriter.glob

    @property
    def pattern(self) -> Pattern | None:
        """The pattern that the line looks for inside files.

        A grep after a listing searches only the names, unless it is given the files to open.
        """
        is_listing = kind_of(self._command) in (ToolKind.FIND, ToolKind.LIST)
        filters = [each for each in self._filters if each.is_given_files or not is_listing]
        for command in (self._command, *filters):
            if kind_of(command) is ToolKind.GREP and (read := program_of(command).pattern):
                with suppress(GrepglassError):
                    return read(command)
        return None

    @property
    def shell_globs(self) -> list[str]:
        spans = {operand.span for operand in self._command.path_operands}
        words = (word for word in self._command.words if word.span in spans)
        globs = (word.text for word in words if "*" in word.text and not word.is_literal)
        return [os.path.normpath(os.path.join(self._cwd, glob)) for glob in globs]

    def with_pattern(self, text: str) -> Call | None:
        return self._call_with(self._rewriter.with_pattern(text))

    def with_glob(self, glob: str | None) -> Call | None:
        return self._call_with(self._rewriter.with_glob(glob))

    def with_path(self, path: str) -> Call | None:
        return self._call_with(self._rewriter.with_path(os.path.relpath(path, self._cwd)))

    def with_absolute_path(self, path: str) -> Call | None:
        return self._call_with(self._rewriter.with_path(path))

    def with_switch(self, switch: Switch) -> Call | None:
        return self._call_with(self._rewriter.with_switch(switch))

    def with_encoding(self, name: str) -> Call | None:
        return self._call_with(self._rewriter.with_encoding(name))

    def past_the_cap(self, index: int | None, line: int | None) -> Iterator[Call | None]:
        yield from map(self._call_with, self._rewriter.without_each_limit())
        if line and not self.pattern:
            for stage in (self._command, *self._filters):
                yield self._call_with(self._rewriter_for(stage).reading_from(line))
        for stage in reversed(self._filters):
            if stage.piped_from is not None:
                yield self._call_with(self._rewriter_for(stage).without_this_stage())

    def file_listing(self) -> Call | None:
        listings = (self._rewriter_for(each).file_listing() for each in commands_in(self.line))
        return self._call_with(next(filter(None, listings), None))

    def mistakes(self) -> Iterator[ArgumentMistake]:
        yield from self.as_calls(self._rewriter.mistakes())
        yield from (mistake for mistake in self._mistakes_in_filters() if mistake.call)

    def as_calls(self, mistakes: Iterable[LineMistake]) -> Iterator[ArgumentMistake]:
        for corrected, effect, cause, control, is_whole_reason in mistakes:
            if corrected and corrected != self.line:
                mended, unmended = self._call_with(corrected), self._call_with(control)
                yield ArgumentMistake(mended, effect, cause, unmended, is_whole_reason)

    def _mistakes_in_filters(self) -> Iterator[ArgumentMistake]:
        """Yield the ways in which a later stage of the pipe may have dropped the target.

        After a listing or a read, the first grep is the search itself, so it is never removed.
        """
        has_searched = kind_of(self._command) is ToolKind.GREP
        for stage in self._filters:
            rewriter, is_search = self._rewriter_for(stage), kind_of(stage) is ToolKind.GREP
            typed = f"| {rewriter.typed(stage.span)}"
            selects = is_search and not stage.has("--invert-match")
            editor = CommandEditor(self.profile, self.tool, self.call, self.root, stage, self._cwd)
            if selects and (pattern := editor.pattern):
                for cause, wanted, condition in pattern_interpretations(pattern):
                    for call in calls_with_pattern(editor, pattern, wanted):
                        yield ArgumentMistake(call, f"{typed} matches it {condition}", cause)
            is_needless = has_searched or not selects
            if (is_search or rewriter.sums_up) and is_needless and stage.piped_from is not None:
                without = self._call_with(rewriter.without_this_stage())
                cause = Cause.NO_MATCH if selects else Cause.ARGUMENTS
                yield ArgumentMistake(without, f"{typed} drops it", cause)
            has_searched = has_searched or selects

    def _folder_of(self, command: ParsedCommand) -> str:
        steps = (s for s in steps_in(self.line) if s.pipeline.span[0] <= command.span[0])
        folders = [step.folder or "" for step in steps]
        return os.path.join(self.start_folder, *folders[-1:])

    def _rewriter_for(self, command: ParsedCommand) -> CommandRewriter:
        return program_of(command).remedies(self.line, command, self._cwd)

    def _call_with(self, line: str | None) -> Call | None:
        return self.with_arguments({Role.COMMAND: self._wrap(line)}) if line else None


def _with_inner_commands(line: str) -> list[ParsedCommand]:
    """The line's commands. What `xargs` runs takes its place, and what `find` runs follows it."""
    commands = []
    for command in commands_in(line):
        inner = inner_of(command)
        if not inner or command.piped_from is None:
            commands.append(command)
        if inner:
            commands.append(replace(inner, piped_from=command.piped_from))
    return commands


def _continues_a_pipeline(command: ParsedCommand) -> bool:
    return command.piped_from is not None or command.is_given_files


def _likeliest_first(command: ParsedCommand, source: Source | None) -> tuple[bool, ...]:
    """A sort key that puts first the command that most likely opened `source`."""
    patterns = [pattern.text for pattern in command.patterns]
    has_its_pattern = isinstance(source, LineSearch) and source.pattern.text in patterns
    return (
        not has_its_pattern,
        _continues_a_pipeline(command),
        kind_of(command) not in _SEARCHES,
        kind_of(command) is None,
    )
