"""Copies of a repository's files that are shared or used again."""

from pathlib import Path

import pytest

from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.trees.copies import reusing_copies

from support.logs import START
from support.repositories import DAY, WorkingAgent, tree_of


def last_calls_folder(agent, tree, *, is_lasting=False):
    call = Auditor(agent.session).audit.calls[-1]
    files = tree.files_for(call, CancelToken(), is_lasting=is_lasting, with_hindsight=True)
    return Path(files.engine.roots.cwd)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {
        str(path.relative_to(folder)): path.is_file() and (path.read_text(), path.stat().st_mtime)
        for path in paths
    }


def test_a_copy_that_is_used_again_keeps_nothing_of_the_last_session(agent, repo):
    agent.writes("notes/todo.md", "Tax.\n").edits("src/tax.py", "tax", "duty").does("ls")
    repo.commit({"README.md": None, "src/new.py": "new\n"}, DAY)
    later = WorkingAgent(repo.clone("later"), started=START + 2 * DAY)
    later.runs("ls", time=START + 2 * DAY)
    with tree_of(later, repo) as tree:
        expected = files_in(last_calls_folder(later, tree))
    with reusing_copies():
        with tree_of(agent, repo) as tree:
            folder = last_calls_folder(agent, tree)
            assert "notes/todo.md" in files_in(folder)
        with tree_of(later, repo) as tree:
            assert last_calls_folder(later, tree) == folder
            assert files_in(folder) == expected
    assert "src/new.py" in expected and not folder.exists()


def test_a_lasting_copy_shares_replays_files_and_does_not_move_with_them(agent, repo):
    agent.does("ls")
    first = Auditor(agent.session).audit.calls[0]
    agent.edits("src/tax.py", "tax", "duty").does("ls")
    with tree_of(agent, repo) as tree:
        moving, lasting = (last_calls_folder(agent, tree, is_lasting=x) for x in (False, True))
        assert (moving / "src/tax.py").samefile(lasting / "src/tax.py")
        tree.files_for(first, CancelToken(), is_lasting=False, with_hindsight=True)
        texts = [(folder / "src/tax.py").read_text()[:8] for folder in (moving, lasting)]
        assert texts == ["def tax(", "def duty"]


class CancelledLater(CancelToken):
    def __init__(self, checks):
        super().__init__()
        self.checks = checks

    def check(self):
        if (checks := self.checks) == 0:
            self.cancel()
        self.checks = checks - 1
        super().check()


def test_cancelled_requests_leave_one_copy_which_the_next_finishes(agent, repo, home, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(home))
    agent.does("ls").edits("src/tax.py", "tax", "duty").does("ls")
    first = Auditor(agent.session).audit.calls[0]
    with tree_of(agent, repo) as tree:
        moving = last_calls_folder(agent, tree)
        expected, others = files_in(moving), set(moving.parent.iterdir())
        for checks in range(1, 5):
            with pytest.raises(Cancelled):
                tree.files_for(first, CancelledLater(checks), is_lasting=True, with_hindsight=True)
        lasting = last_calls_folder(agent, tree, is_lasting=True)
        assert files_in(lasting) == expected
        made = set(moving.parent.iterdir()) - others
        assert [each for each in made if (each / "src/tax.py").exists()] == [lasting]
