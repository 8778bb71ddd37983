"""Replays a command line. No shell ever sees the line: this module does the shell's work."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Failure, Flag, FlagKind
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.source import Source
from grepglass.search.shell.commands import read_command
from grepglass.search.shell.expansion import ExpansionError, WordExpander
from grepglass.search.shell.globbing import MAX_ARGUMENTS, Globber
from grepglass.search.shell.hidden_filter import FilterChain, OpenedSource, attach_hidden_filters
from grepglass.search.shell.invocation import (
    ErrorText,
    Execution,
    Invocation,
    ShellState,
    ShellStopped,
    WithStatus,
    exiting,
    path_error,
)
from grepglass.search.shell.output import Output, OutputCollector
from grepglass.search.shell.pipes import FILTERED_OUT, JoinedPipes, Pipe, text_pipe
from grepglass.search.shell.program import program_named
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Argument
from grepglass.search.shell.syntax.nodes import (
    Assignment,
    CommandGroup,
    ForLoop,
    IfStatement,
    NotReplayed,
    Pipeline,
    RedirectKind,
    Script,
    SimpleCommand,
    Stage,
    Word,
)
from grepglass.search.shell.validation import parse_replayable, validate_command

MAX_COMMANDS_RUN = 1000

_PLAIN_BASH = ShellSettings()
_NO_COMMAND = ParsedCommand("")
_BROKEN_PIPE = Flag(
    FlagKind.STAND_IN, "under pipefail, a program whose output was cut short may exit with 141"
)


def replay(
    command: str, context: Context, shell: ShellSettings = _PLAIN_BASH, cwd: str | None = None
) -> Output:
    """Raises `NotReplayed` rather than guess. The results are counted in the context's ledger."""
    shell = shell.under(context.behaviour)
    script = parse_replayable(command, shell.dialect)
    return _Interpreter(context, shell).output_of(script, command, cwd or context.cwd)


@dataclass(frozen=True, slots=True)
class _Streams:
    """Where a stage's input comes from and its output goes."""

    stdin: Pipe | None
    on_terminal: bool
    filters: FilterChain
    is_tested: bool = False
    """An `if`, `&&` or `||` looks at the stage's status, so `set -e` does not apply."""


class _Interpreter:
    """Runs one line. Each method that returns an `Execution` handles one form of the syntax."""

    def __init__(self, context: Context, shell: ShellSettings) -> None:
        self._context, self._shell = context, shell
        self._opened: list[OpenedSource] = []
        self._failures: list[Failure] = []
        self._commands_run = 0

    def output_of(self, script: Script, line: str, cwd: str) -> Output:
        state = ShellState(line, cwd, self._shell)
        streams = _Streams(None, self._shell.terminal, FilterChain())
        self._invocation(_NO_COMMAND, state, streams).resolve(".")  # It must be in the roots.
        collector = OutputCollector(keeps_middle=self._shell.keeps_middle)
        stopped = None
        try:
            for part in self._script(script, state, streams):
                if isinstance(part, Pipe):
                    collector.write(part)
                else:
                    collector.write(text_pipe(part.text), is_error=True)
        except ShellStopped as stop:
            stopped = stop
        attach_hidden_filters(self._opened, self._context.cancel)
        return Output(
            collector.printed(),
            collector.size,
            state.status,
            state.cwd,
            tuple(self._failures),
            _is_page(self._context.sources),
            stopped,
        )

    def _script(self, script: Script, state: ShellState, streams: _Streams) -> Execution:
        for index, pipeline in enumerate(script):
            is_due = pipeline.after == ";" or (pipeline.after == "&&") == (state.status == 0)
            if state.has_exited or not is_due:
                self._record_skipped((pipeline,), state)
                continue
            ends_list = index + 1 == len(script) or script[index + 1].after == ";"
            is_tested = streams.is_tested or not ends_list
            own_streams = replace(streams, is_tested=is_tested)
            state.status = yield from self._pipeline(pipeline, state, own_streams)
            if state.status and "errexit" in state.options and not is_tested:
                state.has_exited = state.has_exited or _fails_as_a_whole(pipeline)
        return state.status

    def _record_skipped(self, script: Script, state: ShellState) -> None:
        self._context.skipped_steps.extend(state.line[slice(*each.span)] for each in script)

    def _pipeline(self, pipeline: Pipeline, state: ShellState, streams: _Streams) -> Execution:
        *earlier, last = pipeline.stages
        chains = [FilterChain(streams.filters)]  # From the last stage's back to the first's.
        for _ in earlier:
            chains.append(FilterChain(chains[-1]))
        stdin, sources_before = streams.stdin, len(self._context.sources)
        executions: list[WithStatus] = []
        pipes: list[Pipe] = []
        errors: list[ErrorText] = []
        for stage in earlier:
            _refuse_zsh_multios(stage, state)
            piped = replace(streams, stdin=stdin, on_terminal=False, filters=chains.pop())
            executions.append(WithStatus(self._stage(stage, replace(state), piped)))
            pipes.append(stdin := JoinedPipes(_without_errors(executions[-1], errors)))
        # bash runs every stage of a pipeline in a subshell. zsh runs the last one itself.
        last_state = replace(state) if earlier and not state.is_zsh else state
        last_streams = replace(streams, stdin=stdin, filters=chains.pop())
        executions.append(WithStatus(self._stage(last, last_state, last_streams)))
        for part in executions[-1]:
            while errors:
                yield errors.pop(0)
            yield part
        for pipe in reversed(pipes):
            pipe.drop_rest(FILTERED_OUT)
        yield from errors
        if not (earlier and "pipefail" in state.options):
            return executions[-1].status
        if any(map(_is_capped, self._context.sources[sources_before:])):
            self._context.flags.append(_BROKEN_PIPE)
        return next((each.status for each in reversed(executions) if each.status), 0)

    def _stage(self, stage: Stage, state: ShellState, streams: _Streams) -> Execution:
        """Expand the stage's words, and then run it with its redirections."""
        try:
            arguments = self._arguments_of(stage, state)
        except ExpansionError as error:
            state.has_exited = error.always_ends_shell or _runs_in_the_shell(stage, state)
            text = f"{state.error_prefix(stage.span[0])}{error.message}\n"
            failure = ErrorText(text, ErrorKind.BAD_ARGUMENT)
            return (yield from self._recording_failures(exiting(1, failure)))
        hides_output = hides_errors = merges_errors = prints_as_errors = False
        for redirect in stage.redirects:
            if redirect.kind is RedirectKind.OUT_TO_NULL:
                hides_output, streams = True, replace(streams, on_terminal=False)
            elif redirect.kind is RedirectKind.FROM_FILE:
                opened = self._open_input(redirect.target, state, streams)
                if isinstance(opened, ErrorText):
                    return (yield from self._recording_failures(exiting(1, opened)))
                streams = replace(streams, stdin=opened)
            elif redirect.kind is RedirectKind.OUT_TO_ERRORS:
                hides_output, prints_as_errors = hides_errors, not merges_errors
            else:
                merges_errors = redirect.kind is RedirectKind.ERRORS_TO_OUT
                hides_errors = hides_output or not merges_errors
        execution = WithStatus(self._unredirected(stage, arguments, state, streams))
        for part in execution:
            if isinstance(part, ErrorText):
                if not hides_errors:
                    yield text_pipe(part.text) if merges_errors else part
            elif hides_output:
                part.drop_rest(FILTERED_OUT)
            elif prints_as_errors:
                yield _as_error_text(part)
            else:
                yield part
        return execution.status

    def _open_input(self, target: Word, state: ShellState, streams: _Streams) -> Pipe | ErrorText:
        if target.text == os.devnull:
            return Pipe()
        call = self._invocation(_NO_COMMAND, state, streams)
        try:
            names = [argument.text for argument in self._expanded([target], state)]
        except ExpansionError:
            names = []
        if len(names) != 1 or names == ["-"] or os.path.isdir(call.locate(names[0])):
            raise NotReplayed(f"< {target.text} does not name one file")
        if error := call.open_error(names[0]):
            prefix = state.error_prefix(target.span[0])
            return path_error(prefix + state.path_error_template(error), names[0], error)
        return call.read(names[0])

    def _unredirected(
        self, stage: Stage, arguments: list[Argument], state: ShellState, streams: _Streams
    ) -> Execution:
        if isinstance(stage, SimpleCommand):
            return self._recording_failures(self._command(stage, arguments, state, streams))
        if isinstance(stage, CommandGroup):
            return self._script(stage.body, replace(state) if stage.is_subshell else state, streams)
        if isinstance(stage, IfStatement):
            return self._if_statement(stage, state, streams)
        if isinstance(stage, Assignment):
            value = self._expander(state).single_value(stage.value)
            state.variables = {**state.variables, stage.variable: value}
            return exiting(0)
        return self._for_loop(stage, arguments, state, streams)

    def _if_statement(self, branch: IfStatement, state: ShellState, streams: _Streams) -> Execution:
        status = yield from self._script(branch.test, state, replace(streams, is_tested=True))
        taken = branch.otherwise if status else branch.body
        self._record_skipped(branch.body if status else branch.otherwise, state)
        if not (taken or state.has_exited):
            return 0
        return (yield from self._script(taken, state, streams))

    def _for_loop(
        self, loop: ForLoop, values: list[Argument], state: ShellState, streams: _Streams
    ) -> Execution:
        for value in values:
            state.variables = {**state.variables, loop.variable: value.text}
            yield from self._script(loop.body, state, streams)
        return state.status

    def _command(
        self, stage: SimpleCommand, arguments: list[Argument], state: ShellState, streams: _Streams
    ) -> Execution:
        self._commands_run += 1
        if self._commands_run > MAX_COMMANDS_RUN:
            raise NotReplayed(f"it would run over {MAX_COMMANDS_RUN:,} commands")
        if not arguments:
            return 0
        command = read_command(arguments, assignments=stage.assignments)
        run = validate_command(command)  # It is checked again, as a glob can expand into a flag.
        return (yield from run(self._invocation(command, state, streams)))

    def _new_shell(self, call: Invocation, line: str, dialect: ShellDialect) -> Execution:
        """A new shell has none of the functions that stand in for grep and find."""
        settings = replace(call.shell, name="bash: line 1", zsh_name="zsh", dialect=dialect)
        settings = replace(settings, grep_is_ugrep=False, find_is_bfs=False, reports_signals=False)
        streams = _Streams(call.stdin, call.on_terminal, call.filters)
        script = parse_replayable(line, dialect)
        return self._script(
            script, ShellState(line, call.cwd, settings, sleeps=call.state.sleeps), streams
        )

    def _recording_failures(self, unrecorded: Execution) -> Execution:
        """Record each failure for the reply, wherever its message is then redirected."""
        execution = WithStatus(unrecorded)
        for part in execution:
            if isinstance(part, ErrorText) and part.kind:
                self._failures.append(Failure(part.kind, part.text.strip()))
            if isinstance(part, Pipe) or not part.is_muted:
                yield part
        return execution.status

    def _arguments_of(self, stage: Stage, state: ShellState) -> list[Argument]:
        """A command's words or a loop's values, expanded."""
        if isinstance(stage, ForLoop):
            return self._expanded(stage.values, state)
        if not isinstance(stage, SimpleCommand):
            return []
        program = program_named(stage.words[0].text)
        if program.takes_process_id:
            state = replace(state, variables={**state.variables, "$": "$$"})
        if program.expands_globs:
            return self._expanded(stage.words, state)
        expander = self._expander(state)
        return [Argument(expander.single_value(word), word.span) for word in stage.words]

    def _expanded(self, words: Sequence[Word], state: ShellState) -> list[Argument]:
        self._context.cancel.check()
        expander = self._expander(state)
        expanded = (argument for word in words for argument in expander.arguments(word))
        if len(arguments := list(islice(expanded, MAX_ARGUMENTS + 1))) > MAX_ARGUMENTS:
            raise NotReplayed(f"a command would get over {MAX_ARGUMENTS:,} arguments")
        return arguments

    def _expander(self, state: ShellState) -> WordExpander:
        context = self._context
        globber = Globber(state.cwd, context.roots, context.cancel, is_recursive=state.is_zsh)
        return WordExpander(state.known_variables, globber, state.is_zsh)

    def _invocation(
        self, command: ParsedCommand, state: ShellState, streams: _Streams
    ) -> Invocation:
        return Invocation(
            command,
            self._context,
            state,
            state.settings,
            state.cwd,
            streams.stdin,
            streams.on_terminal,
            streams.filters,
            self._opened,
            self._new_shell,
        )


def _as_error_text(pipe: Pipe) -> ErrorText:
    data = bytearray()
    for line in pipe:
        if line.hit:
            raise NotReplayed("results that are sent to standard error are not modelled")
        data += line.data
    return ErrorText(os.fsdecode(bytes(data)))


def _is_capped(source: Source) -> bool:
    return any(drop.cause is Cause.CAP for drop in source.drops)


def _is_page(sources: Sequence[Source]) -> bool:
    """Whether the line cut nothing but a file that it read, as `head -n 20 a.py` does."""
    capped = list(filter(_is_capped, sources))
    return bool(capped) and all(isinstance(s, FileLines) and not s.hidden_filter for s in capped)


def _without_errors(execution: WithStatus, errors: list[ErrorText]) -> Iterator[Pipe]:
    """The execution's standard output. Its errors, which bypass the pipe, are added to `errors`."""
    for part in execution:
        if isinstance(part, Pipe):
            yield part
        else:
            errors.append(part)


def _fails_as_a_whole(pipeline: Pipeline) -> bool:
    """Whether `set -e` looks at the pipeline's own status.

    Inside `{ }`, `for` and `if`, it looks at the status of each command instead.
    """
    stage = pipeline.stages[-1]
    is_subshell = isinstance(stage, CommandGroup) and stage.is_subshell
    return len(pipeline.stages) > 1 or is_subshell or isinstance(stage, SimpleCommand)


def _runs_in_the_shell(stage: Stage, state: ShellState) -> bool:
    """Whether the shell runs the stage itself, and not in a child process.

    zsh expands an external program's words in the child, so an error there ends only the child.
    """
    if not isinstance(stage, SimpleCommand):
        return True
    name = stage.words[0].text
    return program_named(name).is_builtin or name in state.settings.functions


def _refuse_zsh_multios(piped: Stage, state: ShellState) -> None:
    if state.is_zsh and any(each.kind is RedirectKind.OUT_TO_NULL for each in piped.redirects):
        raise NotReplayed(
            "zsh sends output both to /dev/null and down a pipe; that is not modelled"
        )
