"""Files are rebuilt as they were checked out, and a count is exact only if we know them all."""

import os
import resource
import shutil
import signal
import subprocess

import pytest

from grepglass.search.logs.edits import ReplaceText

from support.logs import START
from support.repositories import DAY, Repo, WorkingAgent, unverified
from support.trees import write_tree

pytestmark = pytest.mark.ripgrep

POINTER = "version https://git-lfs.github.com/spec/v1\n"


def counts(agent, repo):
    replay = agent.audit_on(repo).replays[1]
    assert replay.verified, replay.difference
    return replay.shown, sum(replay.hidden.values()), replay.hidden_is_exact


def test_a_tree_that_we_know_gives_an_exact_count(agent, moved_on):
    agent.unseen({"gen/a.py": "tax\n"}).runs("rg -n tax")
    write_tree((repo := moved_on()).root, {"gen/a.py": "tax\n"})
    assert counts(agent, repo) == (1, 1, True)


def test_output_that_was_built_later_does_not(agent, repo):
    agent.runs("rg -n tax").runs("rg -n tax src")
    write_tree(repo.root, {"gen/deep/a.py": "other\n"})
    os.utime(repo.root / "gen/deep/a.py", (START + DAY,) * 2)
    assert [r.hidden_is_exact for r in agent.audit_on(repo).replays.values()] == [False, True]


def test_nor_does_output_that_was_removed_later(agent, repo, monkeypatch):
    monkeypatch.setattr("grepglass.search.sessions.trees.change_times._SAME_MOMENT", 0)
    write_tree(repo.root, {"gen/a.py": "tax\n"})
    newest = max(path.stat().st_ctime_ns for path in repo.root.rglob("*"))
    agent.runs("rg -n tax").facts["stamps"] = {agent.session.path: (0, newest + 1000)}
    assert counts(agent, repo) == (1, 1, True)
    shutil.rmtree(repo.root / "gen")
    assert counts(agent, repo) == (1, 0, False)


def test_nor_does_a_later_clone_which_lacks_the_ignored_files(agent, repo):
    assert counts(agent.runs("rg -n tax"), repo.clone("later")) == (1, 0, False)


def test_nor_does_a_submodule_that_has_moved_on(repo, tmp_path):
    (library := Repo(tmp_path / "library")).commit({".a": "tax\n"}, -DAY)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    repo.commit({}, -60)
    os.utime(repo.root / "lib/.a", (START - 60,) * 2)
    agent = WorkingAgent(repo).runs("rg -n tax")
    assert counts(agent, repo) == (1, 1, True)
    Repo(repo.root / "lib").commit({".a": "tax\ntax\n"}, DAY)
    os.utime(repo.root / "lib/.a", (START - 60,) * 2)
    repo.commit({}, 9 * DAY)
    assert counts(agent, repo)[2] is False


def test_a_large_file_behind_a_pointer_is_counted_if_the_folder_has_it(repo):
    repo.commit({".data.csv": POINTER}, -60)
    write_tree(repo.root, {".data.csv": "tax\n" + "x,y\n" * 1_200_000})
    agent = WorkingAgent(repo).runs("rg -n tax")
    assert counts(agent, repo) == (1, 1, True)
    repo.git("checkout", ".data.csv")
    assert counts(agent, repo) == (1, 0, False)


def test_a_sparse_checkout_is_rebuilt_as_sparse(repo):
    repo.commit({"docs/tax.md": "tax\n", ".ci/a": "tax\n"}, -60)
    full = WorkingAgent(repo.clone("full")).runs("rg -n --sort path tax")
    repo.git("sparse-checkout", "set", "src")
    sparse = WorkingAgent(repo).runs("rg -n tax").runs("git ls-files")
    assert counts(sparse, repo)[:2] == (1, 0)
    assert unverified(sparse.audit_on(repo)) == {}
    assert counts(full, repo)[:2] == (2, 1)


@pytest.mark.parametrize("setting", ["attributes", "config"])
def test_files_that_are_checked_out_with_crlf_have_it(repo, setting):
    rules = "*.py text eol=crlf\n" if setting == "attributes" else "*.md -text\n"
    repo.commit({".gitattributes": rules}, -60)
    flags = ("-c", "core.autocrlf=true") * (setting == "config")
    agent = WorkingAgent(repo.clone("agents", *flags))
    agent.does("grep -c '1$' src/tax.py README.md; wc -c src/tax.py README.md")
    agent.logs(ReplaceText("src/tax.py", "tax():\n", "duty():\n"))
    repo.commit({"src/tax.py": "new\n", ".gitattributes": "* -text\n"}, 9 * DAY)
    audit = agent.audit_on(repo.clone("later", *flags))
    assert unverified(audit) == {}
    assert audit.tree.text_of("src/tax.py", None) == "def duty():\r\n    return 1\r\n"


def test_a_reftable_repository_keeps_its_reflog(tmp_path):
    made = subprocess.run(["git", "init", "-qb", "main", "--ref-format=reftable", tmp_path / "r"])
    if made.returncode:
        pytest.skip("this git has no reftable")
    first = (repo := Repo(tmp_path / "r")).commit({"a.py": "a\n"}, -900)
    repo.commit({"a.py": "b\n"}, -600)
    repo.git("checkout", "-q", first, second=-300)
    agent = WorkingAgent(repo).runs("ls")
    repo.git("checkout", "-q", "main", second=DAY)
    assert [each.commit for each in agent.audit_on(repo).commits] == [first]


def test_a_full_disk_is_our_problem_and_not_a_clean_audit(agent, repo):
    repo.commit({"big.txt": "y\n" * 200_000}, -60)
    agent.runs("rg -n tax")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        problem = agent.audit_on(repo).problem
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert ("rebuil" in problem, agent.audit_on(repo).problem) == (True, "")


def test_so_is_a_repository_that_git_will_not_read(agent, repo):
    (repo.root / ".git/config").write_text("[broken")
    assert "could not be rebuilt" in agent.runs("rg -n tax").audit_on(repo).problem


def test_and_one_that_has_lost_its_commit(agent, repo):
    (repo.root / ".git/objects" / repo.first[:2] / repo.first[2:]).unlink()
    assert "could not be rebuilt" in agent.runs("rg -n tax").audit_on(repo).problem
