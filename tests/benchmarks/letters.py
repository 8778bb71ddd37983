"""Each further letter of a word, with every hidden count, by each way into the engine."""

import asyncio
import json
import statistics
import subprocess
import sys
import time
from functools import partial

import monorepo
import timing
from screen import SIZE, app_on, idle, until
from timing import GREPGLASS, in_child, medians, process

from grepglass.search import Engine

LINUX_WORD, COMMON_WORD = "PM_RESUME", "struct"
FIRST_LETTERS = 3
"""They are searched as a first grep is. Each letter after them is timed."""
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


def seconds_a_letter(word, search, clock):
    search(word[:FIRST_LETTERS])
    started = clock()
    for length in range(FIRST_LETTERS, len(word)):
        search(word[: length + 1])
    return (clock() - started) / (len(word) - FIRST_LETTERS)


def in_library(tree, word):
    return seconds_a_letter(word, Engine(tree).grep, timing.now)


def send(server, message, *, waits=True):
    print(json.dumps(message), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline()) if waits else None


def serving(command, tree):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([GREPGLASS, command, "--root", tree], **pipes)


def through_call(tree, word):
    def search(pattern):
        assert send(server, {"tool": "grep", "args": {"pattern": pattern}})["total_is_exact"]

    with serving("call", tree) as server:
        return seconds_a_letter(word, search, partial(timing.now, server.pid))


def through_mcp(tree, word):
    def request(method, params):
        message = {"jsonrpc": "2.0", "id": time.time_ns(), "method": method, "params": params}
        return send(server, message)["result"]

    def search(pattern):
        result = request("tools/call", {"name": "grep", "arguments": {"pattern": pattern}})
        assert not result.get("isError")

    with serving("mcp", tree) as server:
        request("initialize", HELLO)
        send(server, {"jsonrpc": "2.0", "method": "notifications/initialized"}, waits=False)
        return seconds_a_letter(word, search, partial(timing.now, server.pid))


def in_app(tree, word):
    return in_child(__file__, tree, word, int(timing.uses_cpu))[0]


async def type_in_app(tree, word):
    """Print the time from a key to its counts, less the debounce. CPU time includes drawing."""
    from textual.events import Key

    from grepglass.tui.panes.search import DEBOUNCE_SECONDS

    def is_counted(text):
        reply = app.workspace.pane.reply
        return reply and not reply.counting and reply.call.args["pattern"] == text

    app, taken = app_on(tree), []
    async with app.run_test(size=SIZE):
        for length, letter in enumerate(word, 1):
            started = timing.now()
            app.post_message(Key(letter, letter))
            if length >= FIRST_LETTERS:
                await until(partial(is_counted, word[:length]))
                taken.append(timing.now() - started - (0 if timing.uses_cpu else DEBOUNCE_SECONDS))
                await idle(app)
    print(statistics.mean(taken[1:]))


WAYS = {"the library": in_library, "call": through_call, "MCP": through_mcp, "the app": in_app}


def figures(tree, word, ways):
    baseline = process("rg", "-uuu", "-c", word, cwd=tree)
    for name in ways:
        ours, ripgrep = medians(partial(WAYS[name], tree, word), baseline, rounds=3)
        yield f"{tree.name}: a letter of {word}, in {name}, to rg -uuu -c (s)", ours, ripgrep, 0.5


def measure(linux, beside_node_modules):
    yield from figures(linux, LINUX_WORD, WAYS)
    yield from figures(beside_node_modules, monorepo.RARE_WORD, WAYS)
    yield from figures(linux, COMMON_WORD, ["the library"])


if __name__ == "__main__":
    timing.uses_cpu = bool(int(sys.argv[3]))
    asyncio.run(type_in_app(*sys.argv[1:3]))
