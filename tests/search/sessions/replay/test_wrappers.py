"""A reply that went through a wrapper is compared with the plain command's."""

import pytest

from grepglass.search import Cause

from support.sessions import Agent
from support.trees import numbered

pytestmark = pytest.mark.ripgrep

FILES = {"a.py": "charge(order)\n" * 3, "b.py": numbered("charge(order_{})", 2)}
LINE = "grep -rn charge ."
SHORTENED = "5 matches in 2 files:\n\n[file] a.py (3):\n   1: charge(order)\n   +2 more\n"


@pytest.fixture
def agent(tree):
    return Agent(tree(FILES), "claude-code")


@pytest.mark.parametrize(
    ("text", "shown"), [(SHORTENED, 1), ("5 matches", 0), ("(Bash completed with no output)", 0)]
)
def test_what_a_wrapper_left_out_is_hidden_under_its_name(agent, text, shown):
    audit = agent.runs(LINE, text, wrapper="rtk").audit()
    replay = audit.replays[1]
    assert (replay.shown, replay.hidden) == (shown, {Cause.WRAPPER: 5 - shown})
    assert {str(line.rule) for lines in replay.hidden_lines.values() for line in lines} == {"rtk"}
    assert "rtk" in replay.difference.sentence
    assert not replay.hidden_is_exact
    (closest,) = audit.target("b.py:2").closest
    assert closest.explanation.sentence == "The plain command shows b.py:2, but rtk left it out."


def test_a_wrapper_that_changed_nothing_is_verified(agent):
    replay = agent.runs(LINE, wrapper="rtk").audit().replays[1]
    assert (replay.verified, replay.shown, replay.hidden) == (True, 5, {})


def test_a_reply_that_lacks_a_line_for_no_known_reason_is_not_called_a_failure(agent):
    audit = agent.runs(LINE, "(Bash completed with no output)").audit()
    (closest,) = audit.target("b.py:2").closest
    assert "shows b.py:2" in closest.explanation.sentence


def test_a_notice_that_a_file_is_unchanged_is_not_compared_with_the_file(agent):
    replay = agent.reads("a.py", text="File unchanged since last read.").audit().replays[1]
    assert (replay.difference, replay.refusal) == (None, "its reply only points to an earlier one")


def test_a_cap_that_a_wrapper_may_have_come_before_shares_the_blame(agent):
    replay = agent.runs(f"{LINE} | sort | head -4", SHORTENED, wrapper="rtk").audit().replays[1]
    assert (replay.shown, replay.hidden, replay.hidden_is_exact) == (1, {Cause.WRAPPER: 4}, False)
    rules = {str(line.rule) for lines in replay.hidden_lines.values() for line in lines}
    assert rules == {"rtk or head -n 4"}


def test_a_search_that_partly_failed_still_shows_what_its_wrapper_left(agent):
    audit = agent.runs(f"{LINE} gone", SHORTENED, wrapper="rtk", is_error=True).audit()
    assert (audit.replays[1].shown, audit.replays[1].hidden) == (1, {Cause.WRAPPER: 4})
