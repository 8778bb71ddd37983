"""Times listing a home folder of long logs, and reading on in one that has grown."""

import os
import sys
import tempfile
import uuid
from functools import partial
from pathlib import Path

from audit import ClaudeLog, parse_lines
from timing import NO_TARGET, cpu_seconds, in_child, medians, peak_megabytes

from grepglass.search.sessions import SessionFinder, find_sessions
from grepglass.search.sessions.loading import load_summary, reload_session, resolve_sessions

LOGS = 1000
LOG_SIZE = 1_000_000
LONG_LOG_SIZE = 20_000_000


def write_log(path, size):
    with path.open("w") as file:
        log = ClaudeLog(file)
        while file.tell() < size:
            log.turn()
    return log


def on_a_home(home):
    write_log(first := home / "first.jsonl", LOG_SIZE)
    for number in range(LOGS):
        project = home / f".claude/projects/{number % 30}"
        project.mkdir(parents=True, exist_ok=True)
        os.link(first, project / f"{uuid.UUID(int=number)}.jsonl")
    os.utime(first, (0, 0))
    finder = SessionFinder(home)
    assert len(finder.find()) == LOGS
    listing, polling, parsing = medians(
        partial(cpu_seconds, find_sessions, home),
        partial(cpu_seconds, finder.find),
        lambda: cpu_seconds(parse_lines, first) * LOGS,
        rounds=3,
    )
    yield f"List {LOGS:,} logs of 1 MB, to json.loads on each line (CPU s)", listing, parsing, 0.125
    yield "List them again, to the first time (CPU s)", polling, listing, 0.25
    yield "Peak memory of the listing, to 80 (MB)", *in_child(__file__, home), 80, 1


def on_a_growing_log(path):
    log = write_log(path, LONG_LOG_SIZE)
    (summary,) = resolve_sessions(str(path))
    session = load_summary(summary)

    def one_more_call():
        with path.open("a") as log.file:
            log.short_search()
        return cpu_seconds(lambda: reload_session(session))

    read_whole = partial(cpu_seconds, load_summary, summary)
    more, whole, parsing = medians(
        one_more_call, read_whole, partial(cpu_seconds, parse_lines, path)
    )
    yield "Read a 20 MB log, to json.loads on each line (CPU s)", whole, parsing, 2
    yield "Read one more call of it, to reading it whole (CPU s)", more, whole, NO_TARGET


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        yield from on_a_home(Path(scratch))
        yield from on_a_growing_log(Path(scratch, "growing.jsonl"))


if __name__ == "__main__":
    find_sessions(Path(sys.argv[1]))
    print(peak_megabytes())
