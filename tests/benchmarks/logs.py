"""Times loading a 100 MB log against `json.loads` on each of its lines, and listing many logs.

Run it by hand: python tests/benchmarks/logs.py
"""

import json
import tempfile
import time
from pathlib import Path

from grepglass.search.sessions.discovery import find_sessions
from grepglass.search.sessions.loading import load_session

LOG_SIZE = 100_000_000
LOGS = 2000
ROUNDS = 5


def turn(kind, number, content, **fields):
    record = {"type": kind, "uuid": f"{kind}-{number}", "sessionId": "s", "cwd": "/srv/shop"}
    record |= {"timestamp": "2026-05-28T10:00:00.000Z", "message": {"content": content}}
    return json.dumps(record | fields, separators=(",", ":")) + "\n"


def write_log(path, size, hits):
    """A Claude Code log of greps, which holds each reply twice as a real one does."""
    text = "".join(f'src/cart.py:{line}:    total = price("item")\n' for line in range(hits))
    with path.open("w") as log:
        log.write(turn("user", "", "Where is the total?"))
        while (number := log.tell()) < size:
            call = {
                "type": "tool_use",
                "id": f"t{number}",
                "name": "Grep",
                "input": {"pattern": "x"},
            }
            result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": text}
            log.write(turn("assistant", number, [call]))
            log.write(turn("user", number, [result], toolUseResult={"content": text}))


def parse_lines(path):
    with path.open() as log:
        for line in log:
            json.loads(line)


def seconds(work, *arguments):
    """The least processor time of several rounds."""
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def main(home):
    for hits in (100, 10):
        write_log(home / "big.jsonl", LOG_SIZE, hits)
        floor = seconds(parse_lines, home / "big.jsonl")
        load = seconds(load_session, str(home / "big.jsonl"))
        print(f"{hits} lines a reply: {load:.2f} s, {load / floor:.1f} times json.loads")
    folder = home / ".claude/projects/shop"
    folder.mkdir(parents=True)
    for number in range(LOGS):
        name = f"{number:08x}-0000-0000-0000-000000000000.jsonl"
        (folder / name).hardlink_to(home / "big.jsonl")
    print(f"listing {LOGS:,} such logs: {seconds(find_sessions, home):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
