import pytest

from grepglass.search.logs.session import Clearing, Compaction, Usage
from grepglass.search.sessions.context.entries import Filler

from support.sessions import Agent
from support.trees import numbered


@pytest.fixture
def agent(tree):
    return Agent(tree({"a.py": numbered("value_{} = 1", 9), "b.py": "b = 1\n"}), "claude-code")


def asks(agent, input_tokens, output_tokens=100, **facts):
    agent.events.append(Usage(input_tokens, output_tokens, **facts))
    return agent


def gets(agent, size, **facts):
    return agent.runs("make", "x" * size, **facts)


def costs(agent):
    audit = agent.audit_of_log()
    return [tuple(audit.context.cost_of(call)) for call in audit.calls]


def test_a_reply_has_the_growth_less_the_answer_and_is_carried_until_a_compaction(agent):
    gets(asks(agent, 10_000), 5000)
    asks(asks(agent, 12_100), 12_200)
    agent.events.append(Compaction())
    context = asks(agent, 10_500).audit_of_log().context
    assert costs(agent) == [(2000, 4000, False)]
    assert (context.peak, context.compactions, sum(context.inputs_after(0))) == (
        12_200,
        [2],
        44_800,
    )


def test_a_reply_is_not_carried_while_its_branch_is_abandoned(agent):
    branch = (gets(asks(agent, 10_000), 5000).events[-1],)
    asks(agent, 12_100).events.append(Clearing(branch))
    asks(asks(agent, 10_100), 10_200).events.append(Clearing((), restored=branch))
    asks(agent, 12_300)
    assert costs(agent) == [(2000, 4000, False)]


def test_replies_that_came_together_share_the_growth_by_their_size(agent):
    asks(gets(gets(asks(agent, 10_000), 6000), 2000), 14_100)
    assert costs(agent) == [(3000, 3000, True), (1000, 1000, True)]


def test_growth_that_a_reply_cannot_explain_gives_way_to_the_sessions_own_rate(agent):
    asks(gets(asks(gets(asks(agent, 10_000), 5000), 12_100), 500), 40_000)
    assert costs(agent)[1] == (200, 200, True)


def test_with_no_usage_all_is_estimated_at_the_harnesss_rate(agent):
    gets(gets(agent.hears("Go."), 2850), 285).says("Done.")
    context = agent.audit_of_log().context
    assert costs(agent) == [(1000, 2000, True), (100, 100, True)]
    assert context.peak is None
    assert [(r.before_call, r.is_estimate) for r in context.requests] == [
        (n, True) for n in (1, 2, 3)
    ]


def test_a_subagents_reply_is_carried_by_its_own_requests_alone(agent):
    asks(agent, 10_000)
    asks(gets(asks(agent, 50_000, subagent="a"), 5000, subagent="a"), 52_100, subagent="a")
    context = asks(asks(agent, 10_200), 10_300).audit_of_log().context
    assert costs(agent) == [(2000, 2000, False)]
    assert context.peak == 10_300


def test_what_filled_the_requests_adds_up_to_them(agent):
    asks(asks(gets(asks(agent, 10_000), 5000), 12_100), 12_400)
    context = agent.audit_of_log().context
    carried = context.carried_by_filler()
    assert list(carried) == [Filler.START, Filler.COMMANDS, Filler.UNLOGGED]
    assert (carried[Filler.START], sum(carried.values())) == (30_000, 34_500)
    assert context.carried_by_filler(before=1) == {Filler.START: 10_000}


@pytest.mark.ripgrep
def test_a_file_has_its_share_of_each_read(agent):
    agent.reads(f"{agent.root}/a.py").runs("cat a.py b.py").writes("c.py", "c = 1\n").says("Done.")
    audit = agent.audit()
    summary = [(file.path, len(file.reads), file.edits) for file in audit.files]
    assert summary == [("a.py", 2, []), ("b.py", 1, []), ("c.py", 0, [3])]
    replies = [audit.context.cost_of(call) for call in audit.calls[:2]]
    assert sum(file.tokens for file in audit.files) == sum(cost.tokens for cost in replies)
    assert sum(file.carried for file in audit.files) == sum(cost.carried for cost in replies)
