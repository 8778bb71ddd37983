"""The engine beside ripgrep on Linux and on a monorepo, and an audit of searches there."""

import json
import random
import tempfile
from pathlib import Path

import monorepo
from timing import NO_TARGET, cpu_seconds, medians, process, timed

from grepglass.search import Call, Engine
from grepglass.search.explain import find_near_misses
from grepglass.search.sessions import Auditor, load_summary, open_checkout, resolve_sessions

LINUX_PATTERNS = ("PM_RESUME", "struct")
SEARCHES_AUDITED = 50


def beside_ripgrep(name, tree, work, baseline, plain, target):
    """Measure `work` on an engine that has searched before, and on a new one."""
    engine = Engine(tree)
    again, first, everything, in_scope = medians(
        timed(work, engine),
        timed(lambda: work(Engine(tree))),
        process("rg", *baseline, cwd=tree),
        process("rg", *plain, cwd=tree),
    )
    against = " ".join(["rg", *baseline[:2]])
    yield f"{name}, to {against} (s)", again, everything, target
    yield "... as an engine's first call (s)", first, everything, NO_TARGET
    yield f"... to plain {' '.join(['rg', *plain])} (s)", again, in_scope, NO_TARGET


def grep_figures(tree, pattern, target):
    def grep(engine):
        find_near_misses(engine, engine.grep(pattern))

    name = f"grep {pattern} in {tree.name}, with every hidden count and near miss"
    return beside_ripgrep(name, tree, grep, ["-uuu", "-c", pattern], [pattern], target)


def on_linux(tree):
    for pattern in LINUX_PATTERNS:
        yield from grep_figures(tree, pattern, 1.4)
    for glob in ("*", "*.c"):
        yield from beside_ripgrep(
            f"find {glob} in {tree.name}, with every hidden count",
            tree,
            lambda engine, glob=glob: engine.find(glob),
            ["-uuu", "--files"],
            ["--files"],
            3,
        )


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
                record = {"type": role, "sessionId": "s", "cwd": str(tree), "version": "2.1.0"}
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
