from dataclasses import replace

import pytest

from grepglass.search import Engine
from grepglass.tui.widgets.status import cap_status, hidden_status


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
