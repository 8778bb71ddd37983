"""A file is free of doubt only if we know that it was as the rebuilt tree has it."""

import os
import time

import pytest

from support.logs import CWD, START
from support.repositories import DAY, WorkingAgent, tree_of
from support.trees import write_tree

TAX = "src/tax.py"
REMOVALS = [
    "find src -name 'tax*' -delete",
    "find src -name 'tax*' -exec rm {} +",
    "git ls-files src/tax.py | xargs rm",
    "for f in src/t*.py; do rm $f; done",
    "for f in src/t*.py; do sed -i 1d $f; done",
    "(cd src && rm tax.py)",
]


def doubt(agent, repo, path=TAX, line=""):
    """Why `path` is in doubt at the session's end, or "gone" if the tree lacks it."""
    with tree_of(agent, repo) as tree:
        return tree.doubt_about(path, None, line) if tree.text_of(path, None) else "gone"


@pytest.fixture
def owner(repo):
    """An agent that works in the user's own folder."""
    for path in (repo.root, *repo.root.rglob("*")):
        os.utime(path, (START - DAY,) * 2)
    return WorkingAgent(repo, cwd=str(repo.root))


def in_own_folder(agent, line):
    agent.does(line).events[-1].cwd = agent.root
    return agent


@pytest.mark.parametrize("line", REMOVALS)
def test_a_command_that_changes_files_which_we_cannot_name(agent, repo, line):
    assert "call 1" in doubt(agent.does(line), repo)


@pytest.mark.parametrize("line", REMOVALS)
def test_it_leaves_no_doubt_about_files_that_are_still_the_same(owner, repo, line):
    in_own_folder(owner, line)
    assert (bool(doubt(owner, repo)), doubt(owner, repo, "src/cart.py")) == (True, "")


def test_nor_about_files_that_find_could_not_have_found(agent, repo):
    assert doubt(agent.does("find . -name '*.pyc' -delete"), repo) == ""


@pytest.mark.ripgrep
def test_nor_about_a_file_that_was_read_afterwards(agent, repo):
    assert doubt(agent.does(REMOVALS[0]).reads("src/cart.py"), repo, "src/cart.py") == ""


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_script_is_suspected_of_the_changes_that_followed_it(owner, repo, is_committed):
    (script := repo.root.parent / "tidy.sh").write_text(f"echo pass > {TAX}\n")
    in_own_folder(owner, f"sh {script}")
    if is_committed:
        repo.commit({}, 600)
    assert ("call 1" in doubt(owner, repo), doubt(owner, repo, "README.md")) == (True, "")


@pytest.mark.parametrize("line", ["make build", "npm run test:unit", "pytest -q", "./tidy.sh"])
def test_a_program_alone_raises_no_doubt(agent, moved_on, line):
    assert doubt(agent.runs(line, "ok", exit_code=0), moved_on()) == ""


def test_a_change_that_the_user_made_after_the_tests_raises_none(owner, repo):
    owner.runs("pytest", "ok", exit_code=0, cwd=owner.root)
    repo.commit({TAX: "fixed\n"}, 600)
    assert doubt(owner, repo) == ""


def test_a_change_from_before_the_session_is_applied_though_it_was_committed_after(owner, repo):
    write_tree(repo.root, {TAX: "pass\n"})
    repo.commit({}, DAY)
    with tree_of(owner, repo) as tree:
        assert (tree.text_of(TAX, None), tree.doubt_about(TAX, None)) == ("pass\n", "")


def test_so_is_a_removal_that_was_never_committed(owner, repo):
    repo.git("rm", "-q", TAX)
    assert "not yet committed" in doubt(owner, repo)
    os.utime(repo.root / "src", (START - 60,) * 2)
    assert doubt(owner, repo) == "gone"


def test_another_clone_cannot_date_the_next_commits_changes(agent, repo):
    repo.commit({TAX: "def tax():\n    return 2\n"}, DAY)
    later = repo.clone("later")
    assert "not yet committed" in doubt(agent, later)
    assert doubt(agent, later, line="def tax():") == doubt(agent, later, "README.md") == ""


def test_git_status_tells_of_a_removed_file(agent, repo):
    os.unlink(f"{agent.root}/{TAX}")
    assert doubt(agent.does("git status --short"), repo) != ""


def test_an_ignored_file_that_was_unpacked_later_with_an_old_date(agent, repo):
    write_tree(repo.root, {"gen/a.py": "a\n"})
    for logged, expected in ((time.time() + 60, ""), (START + 60, "it was changed after the call")):
        agent.facts["stamps"] = {agent.session.path: (0, int(logged * 1e9))}
        assert doubt(agent.runs("true", "", cwd=CWD), repo, "gen/a.py") == expected


def test_an_ignored_file_that_is_absent_may_have_been_there(agent, repo):
    with tree_of(agent, repo) as tree:
        assert [bool(tree.doubt_about(path, 1)) for path in ("gen/a.py", "a.py")] == [True, False]


@pytest.mark.parametrize("line", [f"git mv {TAX} src/duty.py", f"mv -t . {TAX} && git add -A"])
def test_a_file_that_the_session_moved_was_not_at_its_new_name_before(owner, repo, line):
    with tree_of(in_own_folder(owner, line), repo) as tree:
        (new,) = set(tree.changed_by(1)) - {TAX}
        assert [tree.text_of(new, n) is None for n in (1, None)] == [True, False]


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("head -c 70 src/cart.py", None),
        ("cat src/cart.py", "cart line 1\n\n... [10 lines truncated] ...\n\ncart line 12\n"),
    ],
)
def test_part_of_a_file_is_not_taken_for_all_of_it(agent, repo, line, reply):
    with tree_of(agent.runs(line, reply).runs("true", ""), repo) as tree:
        assert tree.text_of("src/cart.py", None).count("cart line") == 12
