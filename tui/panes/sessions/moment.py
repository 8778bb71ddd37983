"""One moment of a session, and the marks that its files have then."""

from collections.abc import Callable
from dataclasses import dataclass

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.model import Row
from grepglass.search.sessions import Audit, AuditedCall, FileStates, LineState, Seen
from grepglass.tui.lens import Lens
from grepglass.tui.marks import Mark

_MARKS = {
    Seen.IN_CONTEXT: Mark.IN_CONTEXT,
    Seen.FORGOTTEN: Mark.FORGOTTEN,
    Seen.SUBAGENT: Mark.SUBAGENT,
    Seen.UNKNOWN: Mark.UNKNOWN,
    Seen.NEVER: Mark.NEVER,
}


@dataclass(frozen=True, eq=False)
class Moment:
    audit: Audit
    before: int | None
    """The call that comes next. It is None once every call has been made."""

    @classmethod
    def of(cls, audit: Audit, before: int | None) -> "Moment":
        """Any call past the last stands for the end."""
        return cls(audit, None if before is None or before > len(audit.calls) else max(1, before))

    @property
    def next_call(self) -> int:
        return self.before or len(self.audit.calls) + 1

    @property
    def call(self) -> AuditedCall | None:
        return self.audit.calls[self.before - 1] if self.before else None

    @property
    def words(self) -> str:
        calls = len(self.audit.calls)
        if self.before:
            return f"before call {self.before:,} of {calls:,}"
        return f"after call {calls:,} of {calls:,}" if calls else "before any call"

    def mark_of(self, path: str, line: int | None) -> Mark:
        if path.endswith("/"):
            folder = self.audit.seen.of_row(Row(path, folder=True), self.before)
            return mark_of_seen(folder.seen)
        return mark_in(self.audit.seen.of(path, self.before), line)

    def engine(self, cancel: CancelToken) -> Engine:
        return self.audit.engine_at(self.before, cancel)

    def lens(self, step: Callable[[int], object], leave: Callable[[], object]) -> Lens:
        session, today = self.audit.session, self.audit.checkout.engine
        title, folder = session.title or session.id, today.roots.cwd if today else ""
        return Lens(title, self.words, self.engine, self.mark_of, step, leave, folder)


def mark_of_seen(seen: Seen) -> Mark:
    return _MARKS[seen]


def mark_of_state(state: LineState) -> Mark:
    return Mark.WRITTEN if state.written and state.seen is Seen.IN_CONTEXT else _MARKS[state.seen]


def mark_in(file: FileStates, line: int | None) -> Mark:
    """Give the mark of one of a file's lines, or with no line, of the whole file."""
    state = file.at(line) if line else file.state
    is_hidden = line in file.hidden if line else bool(file.hidden) and not state.seen.was_shown
    return Mark.HIDDEN if is_hidden else mark_of_state(state)
