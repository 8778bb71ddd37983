"""A read that is checked against its file's text gets the counts that replay would give."""

from dataclasses import replace

import pytest

from grepglass.search import open_audit
from grepglass.search.cancel import CancelToken

from support.repositories import DAY, Repo, WorkingAgent
from support.trees import numbered


@pytest.fixture
def repo(tmp_path):
    (repo := Repo(tmp_path / "shop")).commit({"a.py": numbered("row {}", 9)}, -DAY)
    return repo


def summaries(agent, repo):
    with open_audit(agent.session, root=repo.root) as audit:
        replayer, (call,) = audit.replayer, audit.calls
        replayed = replayer.summary_of(call, replayer.run(call, CancelToken()))
        return replayer.summary_from_text(call), replayed


@pytest.mark.parametrize(
    "line", ["cat a.py", "sed -n 3,5p a.py", "head -20 a.py", "nl -ba a.py | sed -n 2,4p"]
)
def test_a_command(repo, line):
    quick, replayed = summaries(WorkingAgent(repo, "codex").runs(line), repo)
    assert (quick.shown, quick.hidden, quick.verified) == (replayed.shown, replayed.hidden, True)


@pytest.mark.parametrize("values", [{}, {"offset": 3}, {"offset": 3, "limit": 2}])
def test_a_tool(repo, values):
    quick, replayed = summaries(WorkingAgent(repo, "claude-code").reads("a.py", **values), repo)
    assert (quick.shown, quick.hidden, quick.verified) == (replayed.shown, replayed.hidden, True)


@pytest.mark.parametrize(
    ("old", "new"),
    [("row 4", "row 44"), ("1\trow 1\n", ""), ("\n9\trow 9", ""), ("10\t", "10\t\n(90 lines)")],
)
def test_any_other_reply_is_left_to_replay(repo, old, new):
    agent = WorkingAgent(repo, "claude-code").reads("a.py")
    call = agent.events[-1]
    assert old in call.text
    agent.events[-1] = replace(call, text=call.text.replace(old, new))
    assert summaries(agent, repo)[0] is None
