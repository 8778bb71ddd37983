from dataclasses import replace

import pytest

from grepglass.search import Call, Engine
from grepglass.search.harnesses import load_profile
from grepglass.tui.results.status import cap_status, hidden_status


@pytest.mark.parametrize(
    ("args", "changes", "cap", "hidden"),
    [
        ({}, {}, "CAPPED 100 of 132", "37"),
        ({"limit": 132}, {}, "complete 132 of 132", "5"),
        ({"offset": 100}, {}, "last 32 of 132", "105"),
        ({}, {"total_is_exact": False}, "CAPPED 100 of at least 132", "at least 37"),
        ({"limit": 200}, {"total_is_exact": False}, "132 of at least 132", "at least 5"),
        ({}, {"groups": None}, "100 of unknown", "unknown"),
        ({}, {"groups": None, "counting": True}, "100 shown, counting…", "counting…"),
        ({"path": "gone"}, {"groups": None}, "FAILED", "unknown"),
    ],
)
def test_the_status_claims_no_more_than_the_reply_knows(shop, args, changes, cap, hidden):
    reply = replace(Engine(shop, backend="python").grep("def handle_", **args), **changes)
    assert (cap_status(reply).plain, hidden_status(reply).plain) == (cap, hidden)


@pytest.mark.parametrize(
    ("profile", "call", "status"),
    [
        ("default", Call("read_file", {"path": "a", "offset": 3, "limit": 5}), "lines 3–7 of"),
        ("default", Call("read_file", {"path": "a", "limit": 8000}), "CAPPED"),
        ("default", Call("read_file", {"path": "a"}), "CAPPED"),
        ("codex", Call("exec_command", {"cmd": "sed -n 3,7p a"}), "lines 3–7 of"),
        ("codex", Call("exec_command", {"cmd": "head -n 8000 a"}), "CAPPED"),
        ("codex", Call("exec_command", {"cmd": "grep -n line a | head -n 5"}), "CAPPED"),
    ],
)
def test_a_range_that_the_agent_chose_to_read_is_not_capped(tree, profile, call, status):
    reply = Engine(tree({"a": "a line of some length\n" * 9000}), profile=profile).call(call)
    assert cap_status(reply, load_profile(profile)).plain.startswith(status)
