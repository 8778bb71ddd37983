"""Replays a command line. No shell ever sees it: this module is the shell."""

import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Failure
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.source import Source
from grepglass.search.shell.commands import ParsedCommand, read_command
from grepglass.search.shell.expansion import MAX_ARGUMENTS, assigned, expand
from grepglass.search.shell.flags import Argument
from grepglass.search.shell.hidden_filter import FilterChain, OpenedSource, attach_hidden_filters
from grepglass.search.shell.output import Capture, Output
from grepglass.search.shell.pipes import UNASKED, Chain, Pipe, plain
from grepglass.search.shell.programs.table import PROGRAMS
from grepglass.search.shell.run import Complaint, Run, Running, about
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.nodes import (
    Assignment,
    Branch,
    Group,
    Loop,
    NotReplayed,
    Pipeline,
    Route,
    Script,
    SimpleCommand,
    Stage,
    Word,
)
from grepglass.search.shell.syntax.parser import parse
from grepglass.search.shell.validation import vet, vet_script

MAX_COMMANDS_RUN = 1000

_PLAIN_BASH = ShellSettings()
_NO_COMMAND = ParsedCommand("", (), (), (0, 0))


def replay(
    command: str, context: Context, shell: ShellSettings = _PLAIN_BASH, cwd: str | None = None
) -> Output:
    """Raises `NotReplayed` rather than guess. The results are counted in the context's ledger."""
    vet_script(script := parse(command))
    return _Interpreter(context, shell).output(script, cwd or context.cwd)


@dataclass(slots=True)
class _State:
    """What one shell process remembers. A subshell works on a copy."""

    cwd: str
    shell: ShellSettings
    variables: Mapping[str, str] = field(default_factory=dict)
    status: int = 0
    has_exited: bool = False

    @property
    def known(self) -> Mapping[str, str]:
        return {"PWD": self.cwd, **self.variables, "?": str(self.status)}


@dataclass(frozen=True, slots=True)
class _Wiring:
    stdin: Pipe | None
    on_terminal: bool
    course: FilterChain


class _Interpreter:
    def __init__(self, context: Context, shell: ShellSettings) -> None:
        self._context, self._shell = context, shell
        self._capture = Capture(keeps_middle=shell.keeps_middle)
        self._opened: list[OpenedSource] = []
        self._failures: list[Failure] = []
        self._commands_run = 0
        self._last_program = ""

    def output(self, script: Script, cwd: str) -> Output:
        state, capture = _State(cwd, self._shell), self._capture
        wiring = _Wiring(None, self._shell.terminal, FilterChain())
        self._run_of(_NO_COMMAND, state, wiring).resolve(".")
        for pipe in self._stdout_of(self._script(script, state, wiring)):
            capture.write(pipe)
        attach_hidden_filters(self._opened, self._context.cancel)
        return Output(
            capture.printed(),
            capture.size,
            state.status,
            self._last_program,
            state.cwd,
            tuple(self._failures),
            _is_page(self._context.sources),
        )

    def _stdout_of(self, running: Running) -> Iterator[Pipe]:
        """Errors that nothing has redirected go straight to the harness."""
        for part in running:
            if isinstance(part, Pipe):
                yield part
            else:
                self._capture.write(plain(os.fsencode(part.text)), is_error=True)

    def _script(self, script: Script, state: _State, wiring: _Wiring) -> Running:
        for pipeline in script:
            is_due = pipeline.after == ";" or (pipeline.after == "&&") == (state.status == 0)
            if is_due and not state.has_exited:
                state.status = yield from self._pipeline(pipeline, state, wiring)
        return state.status

    def _pipeline(self, pipeline: Pipeline, state: _State, wiring: _Wiring) -> Running:
        *earlier, last = pipeline.stages
        courses = [FilterChain(wiring.course)]
        for _ in earlier:
            courses.append(FilterChain(courses[-1]))
        stdin, pipes = wiring.stdin, []
        errors: list[Complaint] = []
        for stage in earlier:
            running = self._stage(stage, replace(state), _Wiring(stdin, False, courses.pop()))
            pipes.append(stdin := Chain(_set_aside(running, errors)))
        own = _Wiring(stdin, wiring.on_terminal, courses.pop())
        ending = _Watched(self._stage(last, replace(state) if earlier else state, own))
        for part in ending:
            yield from _drained(errors)
            yield part
        last_program = self._last_program
        for pipe in reversed(pipes):
            pipe.discard(UNASKED)
        self._last_program = last_program
        yield from errors
        return ending.status

    def _stage(self, stage: Stage, state: _State, wiring: _Wiring) -> Running:
        hides_output = hides_errors = merges = False
        for redirect in stage.redirects:
            if redirect.route is Route.OUT_TO_NULL:
                hides_output, wiring = True, replace(wiring, on_terminal=False)
            elif redirect.route is Route.FROM_FILE:
                opened = self._open(redirect.target, state, wiring)
                if isinstance(opened, Complaint):
                    return (yield from self._noted(_ending(1, opened)))
                wiring = replace(wiring, stdin=opened)
            else:
                merges = redirect.route is Route.ERRORS_TO_OUT
                hides_errors = hides_output or not merges
        running = _Watched(self._unredirected(stage, state, wiring))
        for part in running:
            if isinstance(part, Complaint):
                if not hides_errors:
                    yield plain(os.fsencode(part.text)) if merges else part
            elif hides_output:
                part.discard(UNASKED)
            else:
                yield part
        return running.status

    def _open(self, target: Word, state: _State, wiring: _Wiring) -> Pipe | Complaint:
        if target.text == os.devnull:
            return Pipe()
        run = self._run_of(_NO_COMMAND, state, wiring)
        names = [argument.text for argument in self._expanded([target], state)]
        if len(names) != 1 or names == ["-"] or os.path.isdir(run.locate(names[0])):
            raise NotReplayed(f"< {target.text} does not name one file")
        if fault := run.fault(names[0]):
            return about(state.shell.name + ": {path}: {why}", names[0], fault)
        return run.read(names[0])

    def _unredirected(self, stage: Stage, state: _State, wiring: _Wiring) -> Running:
        if isinstance(stage, SimpleCommand):
            return self._noted(self._simple(stage, state, wiring))
        if isinstance(stage, Group):
            return self._script(stage.body, replace(state) if stage.is_subshell else state, wiring)
        if isinstance(stage, Branch):
            return self._branch(stage, state, wiring)
        if isinstance(stage, Assignment):
            value = assigned(stage.value, state.known)
            state.variables = {**state.variables, stage.variable: value}
            return _ending(0)
        return self._loop(stage, state, wiring)

    def _branch(self, branch: Branch, state: _State, wiring: _Wiring) -> Running:
        failed = yield from self._script(branch.test, state, wiring)
        taken = branch.otherwise if failed else branch.body
        if not (taken or state.has_exited):
            return 0
        return (yield from self._script(taken, state, wiring))

    def _loop(self, loop: Loop, state: _State, wiring: _Wiring) -> Running:
        for value in self._expanded(loop.values, state):
            state.variables = {**state.variables, loop.variable: value.text}
            yield from self._script(loop.body, state, wiring)
        return state.status

    def _simple(self, simple: SimpleCommand, state: _State, wiring: _Wiring) -> Running:
        self._commands_run += 1
        if self._commands_run > MAX_COMMANDS_RUN:
            raise NotReplayed(f"it would run over {MAX_COMMANDS_RUN:,} commands")
        if not (arguments := self._expanded(simple.words, state)):
            return 0
        vet(command := read_command(arguments))  # Again: a glob can expand into a flag.
        run = self._run_of(command, state, wiring)
        if command.program == "bash":
            # A new shell has none of the functions that stand in for grep and find.
            shell = replace(
                state.shell, name="bash: line 1", grep_is_ugrep=False, find_is_bfs=False
            )
            script = parse(command.operands[0].text)
            return (yield from self._script(script, _State(state.cwd, shell), wiring))
        if command.program == "cd":
            status = yield from _change_folder(run, state)
        elif command.program == "exit":
            state.has_exited = True
            status = int(command.paths[0]) % 256 if command.paths else state.status
        else:
            status = yield from PROGRAMS[command.program](run)
        self._last_program = command.program
        return status

    def _noted(self, unwatched: Running) -> Running:
        """Keep each failure, wherever its message then goes."""
        running = _Watched(unwatched)
        for part in running:
            if isinstance(part, Complaint) and part.kind:
                self._failures.append(Failure(part.kind, part.text.strip()))
            if isinstance(part, Pipe) or not part.is_muted:
                yield part
        return running.status

    def _expanded(self, words: Sequence[Word], state: _State) -> list[Argument]:
        self._context.cancel.check()
        where = state.cwd, self._context.roots, self._context.cancel
        expanded = (argument for word in words for argument in expand(word, state.known, *where))
        if len(arguments := list(islice(expanded, MAX_ARGUMENTS + 1))) > MAX_ARGUMENTS:
            raise NotReplayed(f"a command would get over {MAX_ARGUMENTS:,} arguments")
        return arguments

    def _run_of(self, command: ParsedCommand, state: _State, wiring: _Wiring) -> Run:
        ends = wiring.stdin, wiring.on_terminal, wiring.course
        return Run(command, self._context, state.shell, state.cwd, *ends, self._opened)


class _Watched:
    """Lets a `for` loop see a program's exit status."""

    def __init__(self, running: Running) -> None:
        self._running, self.status = running, 0

    def __iter__(self) -> Generator[Pipe | Complaint, None, None]:
        self.status = yield from self._running


def _is_page(sources: Sequence[Source]) -> bool:
    capped = [s for s in sources if any(drop.cause is Cause.CAP for drop in s.drops)]
    return bool(capped) and all(isinstance(s, FileLines) and not s.hidden_filter for s in capped)


def _set_aside(running: Running, errors: list[Complaint]) -> Iterator[Pipe]:
    for part in running:
        if isinstance(part, Pipe):
            yield part
        else:
            errors.append(part)


def _drained(errors: list[Complaint]) -> Iterator[Complaint]:
    while errors:
        yield errors.pop(0)


def _ending(status: int, *said: Complaint) -> Running:
    yield from said
    return status


def _change_folder(run: Run, state: _State) -> Running:
    typed = run.command.paths[0]
    # bash takes `..` off the path as it was typed, and not off the place that a link led to.
    folder = run.resolve(os.path.normpath(os.path.join(run.cwd, typed)))
    prefix = f"{run.shell.name}: cd: "
    if fault := run.fault(typed):
        yield about(prefix + "{path}: {why}", typed, fault)
    elif not os.path.isdir(folder):
        yield Complaint(f"{prefix}{typed}: Not a directory\n", ErrorKind.MISSING)
    else:
        state.cwd = folder
        return 0
    return 1
