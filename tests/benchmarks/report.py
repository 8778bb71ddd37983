"""Measures `grepglass report`: on every core against one, a second run, and ten times the logs."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import GREPGLASS

from grepglass.search import Call, Engine

SESSIONS = 6
CALLS_A_SESSION = 30
MODULES = 200
SERIAL_SHARE = 0.2
START = "2026-05-28T10:00:00Z"


def write_repository(root):
    (root / "src").mkdir(parents=True)
    for module in range(MODULES):
        lines = (f"def step_{module}_{line}(order): ...\n" for line in range(300))
        (root / f"src/module_{module}.py").write_text("".join(lines))
    dates = {"GIT_AUTHOR_DATE": START, "GIT_COMMITTER_DATE": START}
    git = ["git", "-C", root, "-c", "user.name=benchmark", "-c", "user.email=b@example.com"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *words], check=True, env=os.environ | dates)


def write_log(path, engine, seed):
    """A pi session that searches and reads in turn, with the engine's own replies."""
    choose = random.Random(seed).randrange
    header = {"type": "session", "version": 3, "id": f"s{seed}", "cwd": engine.roots.cwd}
    records = [header | {"timestamp": START}]
    for number in range(CALLS_A_SESSION):
        module = choose(MODULES)
        grep = Call("grep", {"pattern": f"step_{module}_1"})
        call = Call("read", {"path": f"src/module_{module}.py"}) if number % 2 else grep
        request = {"type": "toolCall", "id": f"c{seed}-{number}", "name": call.tool}
        reply = {"role": "toolResult", "toolCallId": f"c{seed}-{number}", "toolName": call.tool}
        for message in (
            {"role": "assistant", "content": [request | {"arguments": call.args}]},
            reply | {"content": [{"type": "text", "text": engine.call(call).text}]},
        ):
            records.append({"type": "message", "timestamp": START, "message": message})
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def run_report(logs, *options, cores=None):
    """The seconds, and the peak megabytes of any one process."""
    started = time.perf_counter()
    child = subprocess.Popen(
        [GREPGLASS, "report", logs, "--json", *options],
        stdout=subprocess.DEVNULL,
        preexec_fn=cores and (lambda: os.sched_setaffinity(0, cores)),
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    unit = 1024**2 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss / unit


def measure():
    with tempfile.TemporaryDirectory() as scratch:
        root, few, many = (Path(scratch).resolve() / name for name in ("shop", "few", "many"))
        write_repository(root)
        engine = Engine(root, profile="pi")
        for seed in range(SESSIONS * 11):
            write_log((few if seed < SESSIONS else many) / f"{seed}.jsonl", engine, seed)
        (few_time, few_memory), (many_time, many_memory) = run_report(few), run_report(many)
        yield f"A second report on {SESSIONS * 10} logs (s)", run_report(many)[0], many_time, 0.1
        yield f"Ten times {SESSIONS} sessions (s)", many_time, few_time, 11
        yield f"Ten times {SESSIONS} sessions (MB)", many_memory, few_memory, 2
        if sys.platform == "linux":
            cores = os.sched_getaffinity(0)
            alone = run_report(few, "--refresh", cores={min(cores)})[0]
            name = f"A first report on {len(cores)} cores, against one (s)"
            yield name, few_time, alone, SERIAL_SHARE + 1 / min(len(cores), SESSIONS)
