"""Measures grep, find, first rows and an audit beside ripgrep, on Linux and on a monorepo."""

import json
import random
import tempfile
from pathlib import Path
from unittest.mock import patch

import monorepo
from screen import first_rows
from timing import NO_TARGET, cpu_seconds, medians, process, timed

from grepglass.search import Call, Engine, open_audit
from grepglass.search.backends import narrowing
from grepglass.search.explain import find_near_misses

LINUX_PATTERNS = ("PM_RESUME", "struct")
LATE_PATTERN = "snd_usb_ctl_msg"
"""It matches only near the end of Linux, in path order."""
SEARCHES_AUDITED = 50


def beside_ripgrep(name, tree, work, baseline, plain, target):
    """Measure `work` on an engine that has walked the tree, but never searched for the like."""
    engine = Engine(tree)

    def unrelated_search():
        with patch.object(narrowing, "narrows", return_value=False):
            work(engine)

    again, everything, in_scope = medians(
        timed(unrelated_search),
        process("rg", *baseline, cwd=tree),
        process("rg", *plain, cwd=tree),
        rounds=5,
    )
    against = " ".join(["rg", *baseline[:2]])
    yield f"{name}, to {against} (s)", again, everything, target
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


def first_grep(linux):
    for pattern in LINUX_PATTERNS:
        ours, baseline = medians(
            timed(lambda pattern=pattern: Engine(linux).grep(pattern)),
            process("rg", "-uuu", "-c", pattern, cwd=linux),
            rounds=5,
        )
        yield f"A first grep for {pattern}, to rg -uuu -c (s)", ours, baseline, 1.6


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
    with open_audit(path) as result:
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
