import os

from grepglass.search import CancelToken, Engine
from grepglass.search.backends.runner import Runner


def test_a_child_runs_below_our_priority_when_an_app_asks(tree, monkeypatch):
    monkeypatch.setattr(Runner, "niceness", 3)
    runner = Runner(Engine(tree({})).roots, CancelToken())
    with runner._started(["sleep", "60"], "/", None, None, None, None) as child:
        assert os.getpriority(os.PRIO_PROCESS, child.pid) == min(19, os.nice(0) + 3)
