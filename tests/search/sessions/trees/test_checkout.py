import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from grepglass.search.errors import GrepglassError
from grepglass.search.logs.session import LoggedCall, Session
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.trees.checkout import open_checkout

from support.logs import zip_folder
from support.trees import Link


def session_in(cwd):
    return Session(id="s", harness="pi", path=Path("/logs/s.jsonl"), cwd=cwd and str(cwd))


def rebuilt(checkout):
    """The engine for the first call of a session."""
    session = replace(session_in(None), timeline=(LoggedCall("c1", "think", {}, ""),))
    auditor = Auditor(session, checkout)
    return auditor.finished().engine_at(1).using("default")


def git(root, *words):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True)


@pytest.fixture
def repository(tree):
    files = {".gitignore": "gen/\n", ".gitattributes": "*.py filter=f export-ignore\n"}
    files |= {"app/a.py": "old\n", "app/gen/b.py": "old\n", "app/link": Link("a.py"), "c.py": ""}
    root = tree(files, git=True)
    git(root, "add", "-f", ".")
    git(root, "commit", "-m", "Start")
    (root / "app/a.py").write_text("new\n")
    return root


def test_the_logs_own_folder_is_used_if_it_is_here(tree):
    root = tree({"a.py": ""})
    with open_checkout(session_in(root)) as checkout:
        assert checkout.engine.roots.cwd == str(root)


def test_so_are_the_folders_and_archives_that_our_own_log_lists(tree, tmp_path):
    root = tree({"a.py": "hit\n"})
    roots = (str(zip_folder(root, tmp_path / "a.zip")), str(root))
    with open_checkout(replace(session_in(roots[0]), roots=roots)) as checkout:
        assert checkout.engine.roots.given == roots
    assert open_checkout(session_in(roots[0])).engine is None


def test_a_folder_that_is_absent_wide_or_private_is_not(home, tmp_path):
    (home / ".ssh").mkdir()
    (tmp_path / "alias").symlink_to(home)
    for cwd in (None, ".", "/no/such", "a\0", "/", "/etc", home, home.parent, home / ".ssh"):
        assert open_checkout(session_in(cwd)).engine is None
    assert "too wide" in open_checkout(session_in(tmp_path / "alias")).description
    assert open_checkout(session_in("/"), str(home)).engine is not None


def test_a_removed_worktree_is_stood_in_for_by_its_repository(repository):
    with open_checkout(session_in(repository / ".claude/worktrees/fix")) as checkout:
        assert checkout.engine.roots.cwd == str(repository)
    assert open_checkout(session_in(repository / "removed")).engine is None


def test_a_folder_that_git_has_never_committed_is_taken_as_it_is(repository):
    (repository / "scratch").mkdir()
    with open_checkout(session_in(repository / "scratch")) as checkout:
        assert rebuilt(checkout).roots.cwd == str(repository / "scratch")


def test_allowed_roots_bind_the_log_and_the_option(tree, home, monkeypatch):
    root = tree({"a.py": ""})
    monkeypatch.setenv("ALLOWED_ROOTS", str(home))
    assert "outside ALLOWED_ROOTS" in open_checkout(session_in(root)).description
    with pytest.raises(GrepglassError, match="outside ALLOWED_ROOTS"):
        open_checkout(session_in(None), str(root))


def test_a_copy_has_the_commits_files_and_ignore_rules_and_is_removed(repository, monkeypatch):
    monkeypatch.setenv("ALLOWED_ROOTS", str(repository))
    with open_checkout(session_in(None), str(repository / "app"), "HEAD") as checkout:
        engine = rebuilt(checkout)
        folder, reply = Path(engine.roots.cwd), engine.grep("old")
        assert ([row.path for row in reply.rows], reply.hidden) == (["a.py"], {"ignored": 1})
        assert os.readlink(folder / "link") == "a.py"
        assert not (folder.parent / "c.py").exists()
    assert not folder.parent.exists()


def test_a_copy_runs_nothing_that_the_config_names(repository, tmp_path):
    for setting in ("filter.f.smudge", "filter.f.process", "core.fsmonitor"):
        git(repository, "config", setting, f"touch {tmp_path}/ran")
    with open_checkout(session_in(repository), at="HEAD") as checkout:
        assert rebuilt(checkout).read_file("app/a.py").rows[0].text == "old"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("revision", ["nope", "", "--all", "HEAD:c.py"])
def test_a_bad_revision_is_named(repository, revision):
    with pytest.raises(GrepglassError, match="has no commit"):
        open_checkout(session_in(repository), at=revision)


def test_a_revision_needs_a_repository(tree):
    with pytest.raises(GrepglassError, match="needs a git repository"):
        open_checkout(session_in(tree({"a": ""})), at="HEAD")
    with pytest.raises(GrepglassError, match="needs --root"):
        open_checkout(session_in("/no/such"), at="HEAD")
