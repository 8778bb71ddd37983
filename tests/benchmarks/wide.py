"""Times every feature of the engine once: on a tenth of a tree, on the tree, and on ten copies."""

import json
import math
import os
import shlex
import shutil
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from letters import HELLO
from timing import GREPGLASS, seconds, tenth_of

COMMON, RARE = "return", "TODO"
LONGEST_RUN = 60
NOISE = 1.2
"""One run of a command may take this many times as long as the next."""
LINE = "    return settle(ledger, invoice.total, when=now)  # A line of the usual length.\n"
LINES_IN_THE_USUAL_HUGE_FILE = 120_000
LIBRARY_SCRIPT = f"""
from grepglass.search import Engine
engine = Engine("tree")
group = engine.grep({COMMON!r}).groups[0]
list(group.rows(group.count // 2, 100))
engine.find("*")
"""


class Feature(NamedTuple):
    """The words that follow `grepglass`, or `python`, and the JSON lines that it is sent."""

    words: str
    requests: tuple[dict, ...] = ()
    program: str = "grepglass"
    has_ripgrep: bool = True
    is_in_release: bool = True
    """False where the release does other work, or takes minutes."""


def on_tree(words):
    return Feature(f"{words} --root tree")


def call(tool, root="tree", profile="claude-code", **args):
    return Feature(f"call --root {root} --profile {profile}", ({"tool": tool, "args": args},))


def shell(command, root="tree"):
    return call("Bash", root, command=command)


def mcp(*calls):
    messages = [
        {"id": 0, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        *(
            {"id": number, "method": "tools/call", "params": {"name": name, "arguments": args}}
            for number, (name, args) in enumerate(calls, 1)
        ),
    ]
    return Feature("mcp tree", tuple({"jsonrpc": "2.0", **message} for message in messages))


FEATURES = {
    "grep": on_tree(f"grep {COMMON}"),
    "grep, no match": on_tree("grep settleLedger.lazily"),
    "grep, context": on_tree(f"grep {COMMON} -C 5 --limit 1000"),
    "grep, glob and case": on_tree(f"grep {COMMON} -i -g '*.{{py,ts,go,md}}'"),
    "grep, a far page": on_tree(f"grep {COMMON} --offset 1000 --json"),
    "grep, every hidden match": on_tree(f"grep {COMMON} --show-hidden"),
    "grep, multiline": call("Grep", pattern=r"\)\s*\n\s*return", multiline=True),
    "grep, type": call("Grep", pattern=COMMON, type="md", output_mode="content"),
    "grep, counts": call("Grep", pattern=COMMON, output_mode="count"),
    "grep, files": call("Grep", pattern=COMMON),
    "grep, with no cap": call("grep", profile="copilot-cli", pattern=COMMON, output_mode="content"),
    "grep, a high limit": on_tree(f"grep {COMMON} --limit 1000000"),
    "grep, by git": on_tree(f"grep {COMMON} --backend git-grep"),
    "grep, by grep": on_tree(f"grep {COMMON} --backend grep"),
    "grep, no ripgrep": on_tree(f"grep {COMMON} --backend python")._replace(has_ripgrep=False),
    "grep, a huge file": Feature(f"grep {COMMON} lines.txt -C 2 --offset 10000 --root huge"),
    "grep, a huge line": Feature(f"grep {COMMON} line.txt --root huge"),
    "grep, an archive": Feature(f"grep {COMMON} --root tree.zip"),
    "find": on_tree("find '*'"),
    "find, by age": call("Glob", pattern="**/*.md"),
    "list": call("list_dir", profile="grok-build", target_directory="."),
    "read, a huge file": Feature("read lines.txt --offset 10000 --root huge"),
    "read, a huge line": Feature("read line.txt --root huge"),
    "search": on_tree("search 'retry a failed request'")._replace(is_in_release=False),
    "search, again": on_tree("search 'retry a failed request'"),
    "index": Feature("index --root notes"),
    "why": on_tree(f"why zz/target.txt:1 {COMMON}"),
    "why, no match": on_tree("why zz/target.txt:1 settleLedger"),
    "why, a command": on_tree(f"why zz/target.txt:1 --shell 'grep -rn {COMMON} . | head'"),
    "compare": on_tree(f"compare {COMMON}"),
    "compare, find": on_tree("compare --tool find '**/*.md'"),
    "compare, a huge read": Feature("compare --tool read lines.txt --root huge"),
    "blindspots": on_tree("blindspots")._replace(is_in_release=False),
    "rg, head": shell(f"rg -n {COMMON} | head -50"),
    "rg, whole": shell(f"rg -n -C 2 {COMMON}"),
    "grep, filter, head": shell(f"grep -rn {COMMON} . | grep -v test | head"),
    "git grep, wc": shell(f"git grep {COMMON} | wc -l"),
    "rg, sort, uniq": shell(f"rg -o -I '{RARE}.?' | sort | uniq -c | sort -rn | head"),
    "find, xargs": shell(f"find . -name '*.md' -print0 | xargs -0 grep -l {RARE}"),
    "find, sort": shell("find . -type f -not -path '*/.git/*' | sort | tail -20"),
    "ls -R": shell("ls -R"),
    "find -exec": shell(f"find . -name '*.md' -exec grep -n {RARE} {{}} \\;"),
    "xargs wc": shell("git ls-files '*.md' | xargs wc -l | sort -n | tail -5"),
    "xargs head": shell("find . -name '*.md' -print0 | xargs -0 head -3"),
    "grep, many paths": shell(f"find . -type f -print0 | xargs -0 grep -n {RARE}"),
    "grep -o, a huge line": shell(f"grep -o {COMMON} line.txt | head", "huge"),
    "wc, a huge file": shell("cat lines.txt | wc -l", "huge"),
    "sed, tail": shell("sed -n 5000,5100p lines.txt; tail -20 lines.txt", "huge"),
    "cat": shell("cat lines.txt", "huge"),
    "MCP": mcp(("grep", {"pattern": COMMON}), ("find", {"pattern": "*"})),
    "library": Feature(shlex.join(["-c", LIBRARY_SCRIPT]), program="python"),
}


def lay_out(tree, scratch):
    """Three folders, each with a repository, an archive, two huge files and some notes."""
    small, usual, large = (scratch / name for name in ("small", "usual", "large"))
    tenth_of(tree, small / "tree")
    shutil.copytree(tree, usual / "tree", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    for number in range(10):
        copy = large / "tree" / str(number)
        shutil.copytree(usual / "tree", copy, symlinks=True, copy_function=os.link)
    for folder, scale in ((small, 0.1), (usual, 1), (large, 10)):
        lines = int(scale * LINES_IN_THE_USUAL_HUGE_FILE)
        write(folder / "huge/lines.txt", LINE * lines)
        write(folder / "huge/line.txt", LINE.rstrip() * (lines // 10))
        for number in range(int(scale * 10)):
            write(folder / f"notes/{number}.py", f"def settle_{number}():\n{LINE * 5}")
        write(folder / "tree/zz/target.txt", LINE)
        for words in ("init -q", "add --intent-to-add ."):
            subprocess.run(["git", *words.split()], cwd=folder / "tree", check=True)
        # An archive may hold at most 10,000 entries.
        shutil.make_archive(folder / "tree", "zip", tenth_of(folder / "tree", folder / "packed"))
    return small, usual, large


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def run(feature, command, folder):
    """Run to the end, or for `LONGEST_RUN` seconds. Give the seconds, or NaN if it failed."""
    argv = [Path(command).with_name(feature.program), *shlex.split(feature.words)]
    # Each version keeps its own index, as it would for a user.
    env = os.environ | {"XDG_CACHE_HOME": str(folder / f"cache{hash(command)}")}
    if not feature.has_ripgrep:
        env["PATH"] = str(folder)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    statuses = []

    def work():
        with subprocess.Popen(argv, cwd=folder, env=env, **pipes) as process:
            (timer := threading.Timer(LONGEST_RUN, process.kill)).start()
            with suppress(BrokenPipeError):
                for request in feature.requests:
                    os.write(process.stdin.fileno(), json.dumps(request).encode() + b"\n")
                    if "id" in request:
                        process.stdout.readline()
            process.communicate()
            timer.cancel()
        statuses.append(process.returncode)

    taken = seconds(work)
    return taken if statuses[0] in (0, 1) else math.nan


def print_table(tree, release, scratch):
    """A feature is marked if it grows faster than its input, or is slower than the release."""
    folders = lay_out(tree, scratch)
    ripgrep = Feature(f"-uuu -c -g !.git {COMMON} tree", program="rg")
    baselines = [run(ripgrep, shutil.which("rg"), folder) for folder in folders]
    print("\n### wide\n\n| Seconds | A tenth | The tree | Ten times | Growth | To the release |")
    print("|---|---|---|---|---|---|")
    print("| rg -uuu -c | {:.2f} | {:.2f} | {:.2f} | | |".format(*baselines))
    for name, feature in FEATURES.items():
        small, usual, large = (run(feature, GREPGLASS, folder) for folder in folders)
        is_compared = release and feature.is_in_release
        ratio = usual / run(feature, release, folders[1]) if is_compared else None
        times = f"{small:.2f} | {usual:.2f} | {large:.2f}"
        ratios = f"{marked(large / usual, 10)} | {marked(ratio, NOISE)}"
        print(f"| {name} | {times} | {ratios} |", flush=True)


def marked(ratio, limit):
    if ratio is None:
        return ""
    return f"{ratio:.2f}" if ratio <= limit else f"**{ratio:.2f}**"
