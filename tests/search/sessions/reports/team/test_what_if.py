"""What another profile would have saved, and hidden."""

import pytest

from grepglass.search.cancel import CancelToken
from grepglass.search.logs.edits import ReplaceText
from grepglass.search.sessions.reports.team.what_if import WhatIf, what_ifs

from support.logs import START
from support.repositories import DAY, Repo
from support.sessions import Agent

pytestmark = pytest.mark.ripgrep


@pytest.fixture
def tried(tmp_path):
    def outcome(agent, settings):
        (tmp_path / "trial.toml").write_text(f'extends = "pi"\n{settings}')
        audit, profiles = agent.audit(), [str(tmp_path / "trial.toml")]
        return what_ifs(audit, audit.searches_and_reads, profiles, CancelToken())[0]

    return outcome


def edits(agent, *rates):
    for rate in rates:
        old = f"rate_{rate} = look_up_the_rate(region)\n"
        edit = ReplaceText("src/medium.py", old, "# A flat rate.\nrate = 1\n")
        agent.calls("edit", {"path": edit.path, "old": old}, "Done.", edits=(edit,))
    return agent


@pytest.fixture
def root(root):
    Repo(root).commit({}, -DAY)
    return root


def test_a_lower_cap_saves_more_and_a_higher_one_costs(root, tried):
    agent = Agent(root, "pi", started=START).greps("look_up").greps("apply_coupon").says("Done.")
    low, half, high = (tried(agent, f"[grep]\nlimit = {cap}") for cap in (20, 50, 200))
    assert low.tokens_saved > half.tokens_saved > 0 > high.tokens_saved
    assert [each.calls_changed for each in (low, half, high)] == [1, 1, 1]
    assert tried(agent, "[grep]\nlimit = 100") == WhatIf()


def test_an_ignore_rule_saves_the_whole_reply(root, tried):
    agent = Agent(root, "pi", started=START).greps("left-pad").says("Done.")
    outcome = tried(agent, '[grep]\nexcluded = ["*-lock.json"]')
    assert outcome.tokens_saved == pytest.approx(agent.audit().verdict.tokens, rel=0.02)


def test_only_edited_lines_that_no_other_call_showed_are_lost(root, tried):
    agent = Agent(root, "pi", started=START).reads("src/medium.py").greps("rate_160 ")
    outcome = tried(edits(agent, 10, 150, 160, 170), "[read]\nlimit = 100")
    assert (outcome.calls_changed, outcome.needed_lines_lost) == (1, 2)


def test_another_harnesss_reader_can_be_tried(root):
    audit = Agent(root, "pi", started=START).reads("src/long.py").says("Done.").audit()
    (outcome,) = what_ifs(audit, audit.calls, ["opencode"], CancelToken())
    assert (outcome.calls_changed, outcome.calls_unchecked) == (1, 0)
    assert outcome.tokens_saved < 0  # It numbers each line.


def test_a_profile_of_the_same_harness_keeps_the_sessions_version(root, tmp_path):
    (root / "src/a.go").write_text("// One.\nneedle\n")
    agent = Agent(root, "claude-code", version="2.1.20")
    agent.engine = agent.engine.using(agent.engine.profile.at_version("2.1.20"))
    audit = agent.greps("needle", context=1).reads("src/a.go").audit()
    (tmp_path / "same.toml").write_text('extends = "claude-code"\n[grep]\nlimit = 50\n')
    assert what_ifs(audit, audit.calls, [str(tmp_path / "same.toml")], CancelToken()) == (WhatIf(),)


def test_a_call_that_replay_did_not_verify_is_counted_as_unchecked(root, tried):
    agent = Agent(root, "pi", started=START).calls(
        "grep", {"pattern": "look_up"}, "elsewhere.py:1: look_up"
    )
    assert tried(agent, "[grep]\nlimit = 5") == WhatIf(calls_unchecked=1)
