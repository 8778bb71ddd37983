import asyncio
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from grepglass.search import Engine
from grepglass.search.sessions.discovery import find_sessions
from grepglass.search.sessions.loading import load_summary
from grepglass.search.settings import data_folder

from support.bundles import contracts_zip
from support.trees import Link, numbered, write_tree

GREPGLASS = str(Path(sys.executable).with_name("grepglass"))


def serving(*args, use, mode="auto", **environment):
    """Start the server with `args`, and give what `use` makes of its client."""

    async def run():
        server = StdioServerParameters(
            command=GREPGLASS, args=["mcp", *map(str, args)], env=os.environ | environment
        )
        async with Client(server, mode=mode) as client:
            return await use(client)

    return asyncio.run(run())


def calling(*calls):
    async def use(client):
        results = await asyncio.gather(*(client.call_tool(*call) for call in calls))
        return [(result.is_error, result.content[0].text) for result in results]

    return use


def test_the_four_tools_are_served_read_only_with_their_schemas(tree):
    listed = serving(tree({"a": ""}), use=lambda client: client.list_tools(), mode="legacy")
    tools = {tool.name: tool for tool in listed.tools}
    assert set(tools) == {"grep", "find", "read_file", "file_search"}
    assert all(tool.annotations.read_only_hint for tool in listed.tools)
    schema = tools["grep"].input_schema
    assert schema["required"] == ["pattern"]
    assert schema["properties"]["files"]["items"] == {"type": "string"}


@pytest.mark.ripgrep
def test_replies_say_what_they_hide_and_are_logged_as_they_happen(tree, home):
    root = tree({"a.txt": numbered("rent {}", 5), ".b.txt": "rent\n"})

    async def use(client):
        first = await client.call_tool("grep", {"pattern": "rent", "limit": 2})
        session = load_summary(*find_sessions(home))
        assert [call.text for call in session.calls] == [first.content[0].text]
        found = await client.call_tool("file_search", {"query": "rent"})
        assert found.content[0].text.startswith("a.txt:1-5")
        assert session.has_changed()
        return first.content[0].text

    text = serving("--root", root, use=use)
    assert text == Engine(root).grep("rent", limit=2).text
    assert "CAPPED: 3 more" in text
    assert "1 in dotfiles" in text


def test_nothing_outside_the_roots_is_served_and_failures_are_errors(tree, tmp_path):
    secret = write_tree(tmp_path / "outside", {"secret.txt": "hunter2"}) / "secret.txt"
    root = tree({"door": Link(str(secret)), os.fsdecode(b"caf\xe9.txt"): "x"})
    use = calling(
        ("read_file", {"path": str(secret)}),
        ("read_file", {"path": "door"}),
        ("grep", {"pattern": "hunter", "path": ".."}),
        ("grep", {"pattern": "("}),
        ("grep", {}),
        ("shell", {"command": "ls"}),
        ("find", {"pattern": "*.txt"}),
    )
    results = serving(use=use, ALLOWED_ROOTS=str(root))
    assert [is_error for is_error, _ in results] == [True] * 6 + [False]
    assert all("outside the allowed roots" in text for _, text in results[:3])


def test_a_log_that_cannot_be_written_does_not_cost_the_call(tree):
    data_folder().parent.mkdir(parents=True)
    data_folder().write_text("in the way")
    [(is_error, text)] = serving(tree({"a": "rent"}), use=calling(("read_file", {"path": "a"})))
    assert not is_error
    assert "rent" in text


def test_a_terminated_server_removes_its_archives_folder(tmp_path):
    scratch = write_tree(tmp_path / "scratch", {})
    with subprocess.Popen(
        [GREPGLASS, "mcp", contracts_zip(tmp_path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(scratch)},
    ) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        server.stdout.readline()
        assert len(list(scratch.iterdir())) == 1
        server.terminate()
        assert server.wait(20) == 128 + signal.SIGTERM
        assert server.stderr.read() == b""
    assert list(scratch.iterdir()) == []


def test_no_reply_is_long_enough_for_a_client_to_cut_it(tree, home):
    root = tree({"a.txt": numbered("rent {} für März", 40_000), "blank.txt": "\n" * 60_000})
    use = calling(
        ("read_file", {"path": "a.txt"}),
        ("read_file", {"path": "a.txt", "page": 2}),
        ("read_file", {"path": "a.txt", "offset": 5, "limit": 30_000}),
        ("read_file", {"path": "blank.txt"}),
        ("grep", {"pattern": "rent", "limit": 100_000, "files": []}),
    )
    for is_error, text in serving(root, use=use):
        assert not is_error
        assert 25_000 < len(text.encode()) < 36_000
        assert re.search(r"of [46]0,000.* CAPPED: [\d,]+ more.* Continue with (page|offset)=", text)
    (session,) = find_sessions(home)
    audit = subprocess.check_output([GREPGLASS, "audit", session.path, "--json"])
    assert json.loads(audit)["verified"] == 5
