"""The engine, through which the panes, the commands, MCP, replay and Ask make every call."""

import copy
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from grepglass.search.backends.choice import matcher_named
from grepglass.search.backends.runner import Runner
from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.profile import Profile
from grepglass.search.harnesses.registry import DEFAULT, load_profile
from grepglass.search.model import Backend, Call, Reply, Row, Unit
from grepglass.search.pipeline.behaviour import Behaviour, ShellDialect
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.conversation import Conversation
from grepglass.search.pipeline.file_lines import READER
from grepglass.search.pipeline.reply import ReplyBuilder
from grepglass.search.pipeline.source import Source
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.pages import PagedFile, open_text
from grepglass.search.scope.roots import Roots

if TYPE_CHECKING:
    from grepglass.search.semantic.index import SemanticIndex

_PREVIEW_SECONDS = 0.04


class Engine:
    """Searches some roots as one profile would. Threads may share it.

    Making an engine can raise `GrepglassError`, but a call that fails says so in its reply.
    """

    def __init__(
        self,
        roots: "str | PathLike[str] | Iterable[str | PathLike[str]] | Roots" = (),
        *,
        profile: "str | Profile" = DEFAULT,
        backend: str | None = None,
        prefix: str | None = None,
        shell: str | None = None,
    ) -> None:
        """With no roots, the engine searches `ALLOWED_ROOTS`, or else the working folder.

        `backend` replaces the profile's own, and `prefix` narrows each root to one folder in it.
        `shell` is `bash`, `zsh` or `powershell`, and reads the command lines of any profile.
        """
        self.shell = _dialect_named(shell)
        self._configure(profile, backend)
        if isinstance(roots, str | PathLike):
            roots = [roots]
        self.roots = roots if isinstance(roots, Roots) else Roots(roots, prefix)
        self._read_settings()
        self._index = _LazyIndex(self.roots)
        self._memo: dict[Hashable, Any] | None = None
        self._earlier_calls = Conversation()
        self._is_in_doubt: Callable[[Engine, Reply], bool] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove the temporary folders of any archives."""
        self._index.close()
        self.roots.close()

    def using(self, profile: "str | Profile", backend: str | None = None) -> Self:
        """An engine with the same roots and index, under another profile."""
        other = copy.copy(self)
        other._configure(profile, backend)
        other._read_settings()
        return other

    def on_backend(self, backend: str | None) -> Self:
        """An engine with the same profile on another backend. None means the profile's own."""
        return self.using(self._own_profile, backend)

    def in_shell(self, shell: str | None) -> Self:
        """The same engine, with command lines read by another shell. None means the usual one."""
        other = copy.copy(self)
        other.shell = _dialect_named(shell)
        return other.using(self._own_profile, self.backend)

    def call(
        self,
        call: Call,
        *,
        conversation: Conversation | None = None,
        cancel: CancelToken | None = None,
    ) -> Reply:
        """Answer one call. With no `conversation` it stands alone, and saves no spill file."""
        *_, reply = self._snapshots(self._context(call, conversation, cancel), early=False)
        return reply

    def stream(
        self,
        call: Call,
        *,
        conversation: Conversation | None = None,
        cancel: CancelToken | None = None,
    ) -> Iterator[Reply]:
        """Answer one call in stages. Early ones have rows and are `counting`; the last is whole."""
        return self._snapshots(self._context(call, conversation, cancel), early=True)

    def grep(self, pattern: str, **args: Any) -> Reply:
        """Call the default profile's grep."""
        return self._call_default("grep", pattern=pattern, **args)

    def find(self, pattern: str = "", **args: Any) -> Reply:
        """Call the default profile's find."""
        return self._call_default("find", pattern=pattern, **args)

    def read_file(self, path: str, **args: Any) -> Reply:
        """Call the default profile's read_file."""
        return self._call_default("read_file", path=path, **args)

    def file_search(self, query: str, **args: Any) -> Reply:
        """Call the default profile's file_search."""
        return self._call_default("file_search", query=query, **args)

    @property
    def index(self) -> "SemanticIndex":
        return self._index.get()

    def open(self, path: str) -> PagedFile:
        """Open a file for a person to read, whatever the profile would make of it."""
        resolved = self.roots.resolve(path)
        return open_text(resolved, self.roots.display(resolved))

    def trace(self, call: Call, cancel: CancelToken | None = None) -> tuple[Reply, Context]:
        """Answer a call, and also give its context, whose sources experiments can use."""
        context = self._context(call, None, cancel)
        *_, reply = self._snapshots(context, early=False)
        return reply, context

    def total_of(self, call: Call, cancel: CancelToken | None = None) -> int | None:
        """The `total` of the call's reply, or None if it fails. Out-of-scope files are not read."""
        return self._reply_builder(call, cancel).total()

    def results_of(self, call: Call, cancel: CancelToken | None = None) -> tuple[Row, ...]:
        """The `results` of the call's reply. Out-of-scope files are not read."""
        return self._reply_builder(call, cancel).uncounted.results

    def sources_of(self, call: Call, cancel: CancelToken | None = None) -> list[Source]:
        """The sources that a call opens. Out-of-scope files are not read."""
        context = self._context(call, None, cancel)
        self.profile.answer(context)
        return context.sources

    def assuming_unchanged(self) -> Self:
        """An engine whose calls share their searches. Use it only while no file changes."""
        other = copy.copy(self)
        if self._memo is None:
            other._memo = {}
            other._read_settings()
        return other

    def resuming(self, conversation: Conversation) -> Self:
        """An engine in which a call with no conversation continues from this one as it is now."""
        other = copy.copy(self)
        other._earlier_calls = conversation.fork()
        return other

    def doubting(self, is_in_doubt: "Callable[[Engine, Reply], bool]") -> Self:
        """An engine for rebuilt files. The counts of a reply that is in doubt become estimates."""
        other = copy.copy(self)
        other._is_in_doubt = is_in_doubt
        return other

    def _configure(self, profile: str | Profile, backend: str | None) -> None:
        profile = load_profile(profile) if isinstance(profile, str) else profile
        self._own_profile, self.backend = profile, backend
        if self.shell:
            profile = profile.in_shell(self.shell)
        if backend:
            matcher = matcher_named(backend)
            if matcher.problem:
                raise GrepglassError(ErrorKind.BACKEND, matcher.problem)
            chosen = {"backend": matcher, "stands_in_for": ""}
            profile = profile.with_behaviour({ToolKind.GREP: chosen, ToolKind.FIND: chosen})
        self._profile_before_settings = profile

    def _read_settings(self) -> None:
        """Apply the harness's settings files as they are now."""
        self.profile = self._profile_before_settings.under_settings(self.roots)

    def _call_default(self, tool: str, /, **args: Any) -> Reply:
        return self.using(DEFAULT, self.backend).call(Call(tool, args))

    def _snapshots(self, context: Context, *, early: bool) -> Iterator[Reply]:
        """Each stage of the reply, with the time spent so far. The reader's time is left out."""
        spent, resumed = 0.0, time.perf_counter()
        for reply in self._stages(context, early=early):
            spent += time.perf_counter() - resumed
            yield replace(reply, seconds=spent)
            resumed = time.perf_counter()

    def _reply_builder(self, call: Call, cancel: CancelToken | None) -> ReplyBuilder:
        context = self._context(call, None, cancel)
        return ReplyBuilder(self._blank_reply(call), self.profile.answer(context), context)

    def _blank_reply(self, call: Call) -> Reply:
        tool = self.profile.tool_for(call)
        is_listing = tool and tool.kind in (ToolKind.FIND, ToolKind.LIST, ToolKind.SEARCH)
        unit = Unit.FILE if is_listing else Unit.LINE
        name, rate = self.profile.name, self.profile.bytes_per_token
        return Reply(call, name, "", _backend_of(tool), unit, counting=True, bytes_per_token=rate)

    def _stages(self, context: Context, *, early: bool) -> Iterator[Reply]:
        tool, blank = self.profile.tool_for(context.call), self._blank_reply(context.call)
        if early and tool and (rows := _preview(tool, context)):
            yield replace(blank, rows=rows)
        builder = ReplyBuilder(blank, self.profile.answer(context), context)
        if early:
            yield builder.uncounted
        reply = builder.finished()
        if self._is_in_doubt and self._is_in_doubt(self, reply):
            reply = reply.as_estimate()
        context.cancel.check()
        yield reply

    def _context(
        self, call: Call, conversation: Conversation | None, cancel: CancelToken | None
    ) -> Context:
        if self._memo is None:
            self._read_settings()
        conversation = conversation or self._earlier_calls.fork()
        tool, spills = self.profile.tool_for(call), conversation.spill_folder
        roots = self.roots.widened(spills) if spills else self.roots
        runner = Runner(roots.for_one_call(), cancel or CancelToken(), self._memo)
        behaviour = tool.behaviour if tool else Behaviour()
        return Context(call, behaviour, runner, conversation, self._index.get)


def _dialect_named(name: str | None) -> ShellDialect | None:
    if name and name not in tuple(ShellDialect):
        message = f"there is no shell {name!r}; the shells are {', '.join(ShellDialect)}"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    return ShellDialect(name) if name else None


def _backend_of(tool: Tool | None) -> Backend:
    """The backend that a reply names if its tool never opens a source."""
    if tool and tool.kind in (ToolKind.GREP, ToolKind.FIND):
        return tool.behaviour.describe()
    return READER if tool and tool.kind is ToolKind.READ else Backend("grepglass")


def _preview(tool: Tool, context: Context) -> tuple[Row, ...]:
    """The first rows of the reply, as far as a very short search finds them."""
    if not tool.preview:
        return ()
    rows: list[Row] = []
    deadline = CancelToken()
    timer = threading.Timer(_PREVIEW_SECONDS, deadline.cancel)
    with_deadline = replace(context, runner=context.runner.unlogged(deadline))
    timer.start()
    with suppress(Cancelled, GrepglassError), context.cancel.on_cancel(deadline.cancel):
        rows.extend(tool.preview(tool.read_arguments(context.call.args), with_deadline))
    timer.cancel()
    return tuple(rows)


class _LazyIndex:
    """The semantic index is costly to import, and most calls never need it."""

    def __init__(self, roots: Roots) -> None:
        self._roots, self._lock = roots, threading.Lock()
        self._index: SemanticIndex | None = None

    def get(self) -> "SemanticIndex":
        from grepglass.search.semantic.index import SemanticIndex

        with self._lock:
            self._index = self._index or SemanticIndex(self._roots)
            return self._index

    def close(self) -> None:
        if self._index:
            self._index.close()
