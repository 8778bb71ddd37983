"""Runs every child process of the engine. No shell is used, and cancelling kills the child."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import IO, Any, ClassVar, NamedTuple, TypeVar

from grepglass.search.backends.environment import child_environment
from grepglass.search.backends.sandbox import SCRIPTS_FOLDER, confined
from grepglass.search.backends.shims import installed_programs, is_shim
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError, path_error
from grepglass.search.scope.roots import Roots, checked_name
from grepglass.search.words import size_text

T = TypeVar("T")

MAX_RECORD_BYTES = 64 * 1024 * 1024
_ARGV_BYTES = min(400_000, os.sysconf("SC_ARG_MAX") // 2)
_DISCARD_BYTES = 1024 * 1024
_WORDS_LOGGED = 60
_BYTES_AROUND_AN_ARGUMENT = 9
"""Each argument also costs a pointer and a closing NUL."""


class ProcessResult(NamedTuple):
    """What a finished program left. A negative `status` is the signal that killed it."""

    status: int
    stdout: bytes
    stderr: str


def find_program(name: str) -> str | None:
    """The path of the program that PATH names, or of the one behind its shim.

    Relative entries of PATH are passed over, since they would lie in the searched tree.
    """
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, name)
        if not _is_executable(path):
            continue
        candidates = installed_programs(path) if is_shim(path) else [path]
        if program := next(filter(_is_executable, candidates), None):
            return program
    return None


def _is_executable(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def script_command(name: str) -> list[str]:
    """The command that runs one of this package's scripts, isolated from the user's Python."""
    script = os.path.join(SCRIPTS_FOLDER, name)
    return [os.path.realpath(sys.executable), "-I", "-S", "-X", "utf8", script]


def line_too_long(what: str) -> GrepglassError:
    message = f"{what} is over the limit of {size_text(MAX_RECORD_BYTES)}"
    return GrepglassError(ErrorKind.LIMIT, message)


def batches(paths: Iterable[str], most: int = 8000) -> Iterator[list[str]]:
    """Split `paths` into lists that fit one command line."""
    batch: list[str] = []
    size = 0
    for path in paths:
        batch.append(path)
        size += (len(path) if path.isascii() else 4 * len(path)) + _BYTES_AROUND_AN_ARGUMENT
        if size >= _ARGV_BYTES or len(batch) >= most:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@dataclass(frozen=True, slots=True)
class Runner:
    """Runs programs for one call, confined to reading the roots."""

    niceness: ClassVar[int] = 0
    """How far children's priority is below ours. The app raises it to keep its screen quick."""

    roots: Roots
    cancel: CancelToken
    memo: dict[Hashable, Any] | None = None
    """Results that calls share. It is set only while the files are assumed not to change."""
    log: list[str] = field(default_factory=list)
    """The command lines that ran."""

    def unlogged(self, cancel: CancelToken | None = None) -> "Runner":
        """A runner for our own counting, whose commands are not shown as the agent's."""
        return replace(self, cancel=cancel or self.cancel, log=[])

    @contextmanager
    def on_copies(
        self, contents: Iterable[tuple[str, bytes]]
    ) -> Iterator[tuple[dict[str, str], "Runner"]]:
        """Write named contents to temporary files, so that a program can search them.

        This gives the name of each copy by its path, and a runner that may read the copies.
        """
        from grepglass.search.temporary import TemporaryFolder

        with TemporaryFolder() as temporary:
            folder, copies = temporary.path, {}
            for number, (name, data) in enumerate(contents):
                with open(copy := os.path.join(folder, f"{number:09}"), "wb") as file:
                    file.write(data)
                copies[copy] = name
            yield copies, Runner(self.roots.widened(folder), self.cancel)

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do `work`, unless a call that shares the `memo` has done it under this key."""
        if self.memo is None:
            return work()
        if key not in self.memo:
            self.memo[key] = work()
        result: T = self.memo[key]
        return result

    def run(
        self,
        argv: Sequence[str],
        cwd: str,
        *,
        stdin: bytes | None = None,
        env: Mapping[str, str] | None = None,
        meanwhile: Callable[[], object] | None = None,
    ) -> ProcessResult:
        """Run a program to its end, doing `meanwhile` as it works."""

        def work() -> ProcessResult:
            # A file, unlike a pipe, takes any amount of output without waking us.
            with _scratch() as out, _scratch() as errors:
                with self._started(argv, cwd, stdin, env, out, errors) as process:
                    if meanwhile:
                        meanwhile()
                    status = process.wait()
                return _result(status, _contents(out), errors)

        self.log_command(argv, cwd)
        return self.remembered((tuple(argv), cwd, stdin, tuple((env or {}).items())), work)

    @contextmanager
    def streaming(
        self,
        argv: Sequence[str],
        cwd: str,
        *,
        stdin: bytes | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Iterator["ProcessStream"]:
        """Run a program for as long as its output is wanted."""
        self.log_command(argv, cwd)
        with (
            _scratch() as errors,
            self._started(argv, cwd, stdin, env, subprocess.PIPE, errors) as process,
        ):
            yield ProcessStream(process, errors, self.cancel)

    @contextmanager
    def _started(
        self,
        argv: Sequence[str],
        cwd: str,
        stdin: bytes | None,
        env: Mapping[str, str] | None,
        out: IO[bytes] | int,
        errors: IO[bytes],
    ) -> Iterator["subprocess.Popen[bytes]"]:
        self.cancel.check()
        process = self._start(argv, cwd, stdin, env or {}, out, errors)
        if self.niceness:
            with suppress(OSError):  # It may have ended already.
                os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + self.niceness)
        with _killed_afterwards(process, self.cancel):
            yield process

    def _start(
        self,
        argv: Sequence[str],
        cwd: str,
        stdin: bytes | None,
        env: Mapping[str, str],
        out: IO[bytes] | int,
        errors: IO[bytes],
    ) -> "subprocess.Popen[bytes]":
        program = _program_for(argv)
        with _scratch(stdin or b"") as source:

            def start() -> "subprocess.Popen[bytes]":
                return subprocess.Popen(
                    argv,
                    executable=program,
                    cwd=cwd,
                    env=child_environment() | dict(env),
                    stdin=subprocess.DEVNULL if stdin is None else source,
                    stdout=out,
                    stderr=errors,
                )

            try:
                return confined(self.roots, program, start)
            except OSError as error:
                message = f"could not run {argv[0]} in {self.roots.display(cwd)}: {error.strerror}"
                raise GrepglassError(ErrorKind.BACKEND, message) from None

    def log_command(self, argv: Sequence[str], cwd: str) -> None:
        """Add a command line to those that the reply shows."""
        line = shlex.join(argv[:_WORDS_LOGGED])
        if len(argv) > _WORDS_LOGGED:
            line += f"  # and {len(argv) - _WORDS_LOGGED:,} more files"
        self.log.append(line if cwd == self.roots.cwd else f"cd {shlex.quote(cwd)} && {line}")


class ProcessStream:
    """A running program's output, a line at a time."""

    def __init__(
        self, process: "subprocess.Popen[bytes]", errors: IO[bytes], cancel: CancelToken
    ) -> None:
        self._process, self._errors, self._cancel = process, errors, cancel

    def __iter__(self) -> Iterator[bytes]:
        for record in self.cut_to_limit():
            if len(record) == MAX_RECORD_BYTES and not record.endswith(b"\n"):
                raise line_too_long("a line of output")
            yield record

    def cut_to_limit(self) -> Iterator[bytes]:
        """Iterate over the lines, but give the start of an overlong one instead of failing."""
        assert self._process.stdout
        while record := self._process.stdout.readline(MAX_RECORD_BYTES):
            if not record.endswith(b"\n"):
                self._cancel.check()
            yield record
            while record and not record.endswith(b"\n"):
                record = self._process.stdout.readline(_DISCARD_BYTES)
        self._cancel.check()

    def read(self, size: int) -> bytes:
        """Take this many bytes, or fewer if the output ends."""
        assert self._process.stdout
        return self._process.stdout.read(size)

    def finish(self) -> ProcessResult:
        """The exit status and error text, once all of the output has been read."""
        return _result(self._process.wait(), b"", self._errors)


def run_unconfined(
    argv: Sequence[str],
    cwd: str,
    cancel: CancelToken,
    *,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> ProcessResult:
    """Run a program outside the sandbox, for grepglass's own work that has to write files.

    Nothing from a call or a log may reach `argv`. With no `env`, the child gets all of ours.
    """
    cancel.check()
    program = _program_for(argv)
    with _scratch(stdin) as source, _scratch() as out, _scratch() as errors:
        process = subprocess.Popen(
            argv, executable=program, cwd=cwd, env=env, stdin=source, stdout=out, stderr=errors
        )
        with _killed_afterwards(process, cancel):
            status = process.wait()
        return _result(status, _contents(out), errors)


def run_on_terminal(argv: Sequence[str]) -> None:
    """Hand the terminal to one of the user's own programs, such as an editor, until it ends."""
    try:
        subprocess.run(argv, executable=_program_for(argv), check=False)
    except OSError as error:
        raise path_error(argv[0], error) from None


def _program_for(argv: Sequence[str]) -> str:
    checked_name("".join(argv), "an argument")
    program = argv[0] if os.path.isabs(argv[0]) else find_program(argv[0])
    if not program:
        raise GrepglassError(ErrorKind.BACKEND, f"{argv[0]} is not installed")
    return program


@contextmanager
def _killed_afterwards(process: "subprocess.Popen[bytes]", cancel: CancelToken) -> Iterator[None]:
    """Kill the process when the block ends, or sooner if the work is cancelled."""
    with process, cancel.on_cancel(process.kill):
        try:
            yield
        finally:
            process.kill()
    cancel.check()


def _result(status: int, stdout: bytes, errors: IO[bytes]) -> ProcessResult:
    return ProcessResult(status, stdout, _contents(errors).decode(errors="replace"))


@contextmanager
def _scratch(content: bytes = b"") -> Iterator[IO[bytes]]:
    """A file with no name, so that nothing is left behind however we end."""
    with _nameless_file() as file:
        file.write(content)
        file.seek(0)
        yield file


def _nameless_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("grepglass"), "w+b")
    import tempfile

    return tempfile.TemporaryFile()


def _contents(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()
