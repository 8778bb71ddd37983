"""The sample sessions. Their words are scripted, and every reply comes from running the engine."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grepglass.search.engine import Engine
from grepglass.search.errors import path_error
from grepglass.search.logs import SessionSummary
from grepglass.search.scope import Roots
from grepglass.search.sessions import sessions_at
from grepglass.search.temporary import TemporaryFolder
from grepglass.tui.demo.log_writers import ClaudeSampleLog, QwenSampleLog, SampleLog
from grepglass.tui.demo.repository import REFUNDS, write_repository

_MINUTE, _DAY = 60, 86_400


@dataclass(frozen=True, slots=True)
class Sample:
    engine: Engine
    """An engine on the sample repository, under the toured session's profile."""
    home: Path
    """A home folder that holds the logs."""
    session: SessionSummary
    """The session that the tour goes through."""


@contextmanager
def temporary_sample(now: float) -> Iterator[Sample]:
    try:
        folder = TemporaryFolder()
    except OSError as error:
        raise path_error("the temporary folder", error) from None
    with folder:
        sample = write_sample(Path(folder.path), now)
        with sample.engine:
            yield sample


def write_sample(home: Path, now: float) -> Sample:
    root = home / "shop"
    write_repository(root, now - max(session.age for session in _SESSIONS))
    engine = Engine(Roots([root], trusted=True), profile=QwenSampleLog.PROFILE)
    paths = []
    for session in _SESSIONS:
        log = session.log_type(engine, session.id, session.branch, now - session.age)
        session.play(log)
        paths.append(log.write(home))
        # A log dated now is listed as running, and one older than the files puts them in doubt.
        os.utime(paths[-1], (now + _DAY,) * 2)
    return Sample(engine, home, sessions_at(paths[0])[0])


def _misled_three_ways(log: SampleLog) -> None:
    """Qwen Code's glob stops at 100 files, and its read counts lines from 0."""
    log.user("Sample: is there a migration that allows only one refund per order?")
    log.call("read_file", file_path=log.absolute("README.md"))
    log.call("glob", pattern="migrations/*.py")
    log.agent("No. I listed the migrations, and there is no refund migration.")

    log.user("Could a retry pay a refund twice? Check RetryPolicy.")
    log.call("grep_search", pattern="class RetryPolicy")
    log.agent("RetryPolicy is not defined anywhere, so nothing makes retries safe.")

    log.user("Do we at least call require_not_refunded before paying?")
    found = log.call("grep_search", pattern="require_not_refunded", path=REFUNDS)
    log.call("read_file", file_path=log.absolute(REFUNDS), offset=found.results[0].line, limit=12)
    log.agent("No. I read that line, and require_not_refunded is not there. It pays straight away.")


def _stray_quotes(log: SampleLog) -> None:
    log.user("Sample: allow partial refunds, and tell me who calls issue_refund.")
    for name in ("issue_refund", "amount_due"):
        log.call("Grep", pattern=f'{name}"', output_mode="content")
        log.call("Grep", pattern=name, output_mode="content")
    log.call("Read", file_path=log.absolute(REFUNDS))
    log.agent("cancel calls it, and so do the tests. amount_due already takes the returned items.")


def _guessed_paths(log: SampleLog) -> None:
    log.user("Sample: why is the ledger's total wrong after a cancelled order?")
    for name in ("ledger.py", "refunds.py"):
        log.call("Read", file_path=log.absolute(f"src/{name}"))
        log.call("Glob", pattern=f"**/{name}")
        log.call("Read", file_path=log.absolute(f"shop/{name}"))
    log.call("Grep", pattern='ledger.record"', output_mode="content")
    log.call("Grep", pattern="ledger.record", output_mode="content")
    log.agent("A refund is recorded as a negative amount, but the payment was never recorded.")


def _nothing_wrong(log: SampleLog) -> None:
    log.user("Sample: how long does a customer have to ask for a refund?")
    log.call("Grep", pattern="WINDOW", output_mode="content")
    log.call("Read", file_path=log.absolute(REFUNDS))
    log.agent("Thirty days from payment, as WINDOW in shop/refunds.py sets it.")


def _wrong_case(log: SampleLog) -> None:
    log.user("Sample: list the reasons for which a refund can be declined.")
    log.call("Grep", pattern="raise declined", output_mode="content")
    log.call("Grep", pattern="raise .*Declined", output_mode="content")
    log.call("Read", file_path=log.absolute("checks.py"))
    log.call("Read", file_path=log.absolute("shop/checks.py"))
    log.call("Read", file_path=log.absolute("tests/test_refunds.py"))
    log.agent("The order was never paid, has had its refund, or is too old.")


class _ScriptedSession(NamedTuple):
    play: Callable[[SampleLog], None]
    log_type: type[SampleLog]
    id: str
    branch: str
    age: int
    """How many seconds ago the session began."""


_SESSIONS = (
    _ScriptedSession(_misled_three_ways, QwenSampleLog, "sample", "double-refunds", 10 * _MINUTE),
    _ScriptedSession(_stray_quotes, ClaudeSampleLog, "sample-2", "partial-refunds", _DAY),
    _ScriptedSession(_nothing_wrong, ClaudeSampleLog, "sample-3", "main", 3 * _DAY),
    _ScriptedSession(_guessed_paths, ClaudeSampleLog, "sample-4", "fix-ledger", 8 * _DAY),
    _ScriptedSession(_wrong_case, ClaudeSampleLog, "sample-5", "main", 15 * _DAY),
)
