"""How the findings of a whole session are put together."""

import pytest

from grepglass.search.logs.session import Usage
from grepglass.search.sessions.findings.finding import Fault

from support.sessions import Agent

pytestmark = pytest.mark.ripgrep


@pytest.fixture
def agent(tree):
    return Agent(tree({"a.py": "x = 1\n"}), "claude-code")


def test_wasted_calls_that_were_made_together_cost_one_request(agent):
    agent.events.append(Usage(4000))
    agent.reads("b.py").reads("c.py").events.append(Usage(5000))
    audit = agent.says("Done.").audit_of_log()
    own = audit.context.cost_of(audit.calls[1]).tokens
    assert [finding.tokens_lost for finding in audit.findings] == [5000, own]
    assert 0 < own < 100


def test_each_repeat_of_a_wasted_call_counts(agent):
    assert [f.call for f in agent.reads("b.py").reads("b.py").audit_of_log().findings] == [1, 2]


def test_wasted_calls_stay_in_their_order(agent):
    agent.reads("b.py").greps('x = 1"')
    assert [(f.call, f.kind) for f in agent.audit().findings] == [(1, "failed"), (2, "false-empty")]


def test_a_fault_with_no_message_of_its_own_is_never_read_from_one():
    assert Fault.in_message("Permission denied") is None
