"""What an investigation has seen and opened, kept by code rather than by the model."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from grepglass.search.ask.answer import InvestigationStep
from grepglass.search.ask.tool_adapter import ToolAdapter
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.default.read import READ_FILE
from grepglass.search.model import Backend, Call, Failure, Reply
from grepglass.search.scope.extract import DocumentText, is_document
from grepglass.search.scope.pages import PAGE_BYTES
from grepglass.search.scope.text import MAX_IN_MEMORY

_UNREADABLE = (ErrorKind.ARCHIVE, ErrorKind.UNREADABLE)


class SeenFiles:
    """Makes an investigation's calls, and records which files they showed and opened."""

    def __init__(
        self,
        adapter: ToolAdapter,
        max_files: int,
        cancel: CancelToken,
        report: Callable[[InvestigationStep], None],
    ) -> None:
        self.adapter = adapter
        self.max_files = max_files
        self.cancel = cancel
        self.report = report
        self.opened: list[str] = []
        """The files that `read_file` opened. Only these can be cited."""
        self.seen_in_results: dict[str, int] = {}
        """The files of which a search showed some text, each with the first line shown."""
        self.unreadable: dict[str, str] = {}
        """Why each scan, encrypted file and the like could not be opened."""
        self.skipped: Counter[str] = Counter()
        """The most files that any one search could not look into, by cause."""
        self.ran_out_of_files = False
        self._weak_by_search: list[bool] = []
        self._engine = adapter.engine

    @property
    def every_search_was_weak(self) -> bool:
        """Whether `file_search` was used, and never found a good match."""
        return bool(self._weak_by_search) and all(self._weak_by_search)

    def call(self, call: Call, turn: int | None = None) -> Reply:
        """Run a call, log it and report it. `turn` is None for a call of our own."""
        self.cancel.check()
        if call.tool == READ_FILE.name:
            return self._read(call, turn)
        reply = self.adapter.call(call, self.cancel)
        self.skipped |= Counter(reply.skipped)
        if reply.ranking:
            self._weak_by_search.append(reply.ranking.is_weak)
        for row in reply.results:
            if row.line is not None:
                self.seen_in_results.setdefault(row.path, row.line)
        self.report(InvestigationStep(turn, reply))
        return reply

    def refuse(self, call: Call, failure: Failure, turn: int | None) -> Reply:
        """Answer a call without running it."""
        text, profile = f"Error: {failure.message}", self._engine.profile.name
        reply = self.adapter.log_reply(
            Reply(call, profile, text, Backend("grepglass"), error=failure)
        )
        self.report(InvestigationStep(turn, reply))
        return reply

    def read_from(self, path: str, line: int, lines: int) -> Reply:
        return self.call(Call(READ_FILE.name, {"path": path, "offset": line, "limit": lines}))

    def text_of(self, path: str) -> DocumentText:
        """The text that excerpts are checked against; none if the file has gone since."""
        try:
            file = self._engine.open(path)
            if file.document:
                return file.document
            pages = range(1, min(file.index().pages_known, MAX_IN_MEMORY // PAGE_BYTES) + 1)
            data = b"".join(line for number in pages for line in file.page(number).lines)
        except GrepglassError:
            return DocumentText("")
        return DocumentText(data.decode("utf-8", "replace"))

    def name_of(self, typed: object) -> str:
        """The one name of the file that `typed` stands for. Empty if reading it must fail."""
        roots = self._engine.roots
        with suppress(GrepglassError):
            if isinstance(typed, str):
                return roots.display(roots.resolve(typed))
        return ""

    def _read(self, call: Call, turn: int | None) -> Reply:
        path = self.name_of(call.args.get("path"))
        if path and path not in self.opened and len(self.opened) >= self.max_files:
            self.ran_out_of_files = True
            message = f"the limit of {self.max_files} opened files is reached; answer from those"
            return self.refuse(call, Failure(ErrorKind.LIMIT, message), turn)
        reply = self.adapter.call(call, self.cancel)
        if error := reply.error:
            is_scan = error.kind is ErrorKind.BINARY and is_document(path)
            if is_scan or error.kind in _UNREADABLE:
                self.unreadable[path or error.message] = error.message
        elif path not in self.opened:
            self.opened.append(path)
        self.report(InvestigationStep(turn, reply))
        return reply
