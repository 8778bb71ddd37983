"""Measures grep, find, first rows and an audit beside ripgrep, on Linux and on a monorepo.

uv run python tests/benchmarks/speed_table.py LINUX MONOREPO [--cpu]
"""

import argparse
import json
import os
import random
import tempfile
from pathlib import Path

import monorepo
import timing
from screen import first_rows
from timing import NO_TARGET, cpu_seconds, medians, print_table, process, timed

from grepglass.search import Call, Engine
from grepglass.search.explain import find_near_misses
from grepglass.search.sessions import Auditor, load_summary, open_checkout, resolve_sessions

LINUX_PATTERNS = ("PM_RESUME", "struct")
LATE_PATTERN = "snd_usb_ctl_msg"
"""It matches only near the end of Linux, in path order."""
SEARCHES_AUDITED = 50


def beside_ripgrep(name, tree, work, baseline, plain, target):
    """Measure `work` on an engine that has searched before, and on a new one."""
    engine = Engine(tree)
    again, first, everything, in_scope = medians(
        timed(work, engine),
        timed(lambda: work(Engine(tree))),
        process("rg", *baseline, cwd=tree),
        process("rg", *plain, cwd=tree),
        rounds=5,
    )
    against = " ".join(["rg", *baseline[:2]])
    yield f"{name}, to {against} (s)", again, everything, target
    yield "... as an engine's first call (s)", first, everything, NO_TARGET
    yield f"... to plain {' '.join(['rg', *plain])} (s)", again, in_scope, NO_TARGET


def grep_figures(tree, pattern, target):
    def grep(engine):
        find_near_misses(engine, engine.grep(pattern))

    name = f"grep {pattern}, with every hidden count and near miss"
    return beside_ripgrep(name, tree, grep, ["-uuu", "-c", pattern], [pattern], target)


def first_rows_figure(tree, pattern, *flags):
    (ripgrep,) = medians(process("rg", *flags, pattern, cwd=tree))
    name = f"First rows for {pattern}, to 1.2 x {' '.join(['rg', *flags])} plus 50 ms (s)"
    return name, first_rows(tree, pattern), 1.2 * ripgrep + 0.05, 1


def on_screen(linux, tree):
    yield first_rows_figure(tree, monorepo.RARE_WORD)
    yield first_rows_figure(tree, monorepo.COMMON_WORD)
    yield first_rows_figure(linux, LATE_PATTERN, "-c")


def on_linux(tree):
    for pattern in LINUX_PATTERNS:
        yield from grep_figures(tree, pattern, 1.4)
    name, baseline = "find *, with every hidden count", ["-uuu", "--files"]
    yield from beside_ripgrep(name, tree, lambda engine: engine.find("*"), baseline, ["--files"], 3)


def on_monorepo(tree):
    yield from grep_figures(tree, monorepo.RARE_WORD, 1.6)
    yield from grep_figures(tree, monorepo.COMMON_WORD, 1.6)
    yield from grep_figures(tree, monorepo.ABSENT_WORD, 3.5)
    yield from audit_of_searches(tree)


def audited_patterns():
    """Names in the source, words in node_modules too, and one in ten that is nowhere."""
    chooser = random.Random(50)
    words = [*monorepo.NOUNS, monorepo.RARE_WORD]
    names = [monorepo.name_from(chooser) for _ in range(SEARCHES_AUDITED - len(words) - 5)]
    patterns = [*words, *names, *(f"{monorepo.ABSENT_WORD}{number}" for number in range(5))]
    return chooser.sample(patterns, len(patterns))


def write_log(path, tree, patterns):
    """Write a Claude Code session that greps for each pattern."""
    engine = Engine(tree, profile="claude-code")
    version = engine.profile.version
    with path.open("w") as log:
        for number, pattern in enumerate(patterns):
            args = {"pattern": pattern, "output_mode": "content", "-n": True}
            text = engine.call(Call("Grep", args)).text
            parts = {
                "assistant": {
                    "type": "tool_use",
                    "id": f"t{number}",
                    "name": "Grep",
                    "input": args,
                },
                "user": {"type": "tool_result", "tool_use_id": f"t{number}", "content": text},
            }
            for role, part in parts.items():
                record = {"type": role, "sessionId": "s", "cwd": str(tree), "version": version}
                record |= {"uuid": f"{role}{number}", "message": {"role": role, "content": [part]}}
                log.write(json.dumps(record) + "\n")


def audit(path):
    session = load_summary(*resolve_sessions(str(path)))
    with open_checkout(session, None, None) as checkout:
        *_, result = Auditor(session, checkout).replay()
        assert result.verified == SEARCHES_AUDITED


def audit_of_searches(tree):
    patterns = audited_patterns()

    def ripgrep():
        for pattern in patterns:
            process("rg", "-uuu", "-c", pattern, cwd=tree)()

    with tempfile.TemporaryDirectory() as scratch:
        write_log(path := Path(scratch, "session.jsonl"), tree, patterns)
        ours, baseline = cpu_seconds(audit, path), cpu_seconds(ripgrep)
    name = f"Auditing {SEARCHES_AUDITED} searches, to as many of rg -uuu -c (CPU s)"
    yield name, ours, baseline, 1.3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linux", type=Path, help="Debian's linux-source-6.1, unpacked")
    parser.add_argument("monorepo", type=Path, help="where the monorepo is, or is to be built")
    parser.add_argument("--cpu", action="store_true", help="use CPU seconds, for a busy machine")
    options = parser.parse_args()
    if options.cpu:
        timing.seconds = cpu_seconds
    linux, tree = options.linux.resolve(), monorepo.build(options.monorepo.resolve())
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        print_table("Monorepo", on_monorepo(tree))
        print_table("Linux", on_linux(linux))
        if not options.cpu:
            print_table("First rows in the app", on_screen(linux, tree))


if __name__ == "__main__":
    main()
