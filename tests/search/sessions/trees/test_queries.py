"""What a session's tree says of its files, with no copy made."""

import shutil

import pytest

from grepglass.search.cancel import CancelToken

from support.repositories import tree_of
from support.trees import write_tree

TAX = "def tax():\n    return 1\n"


def test_a_file_has_its_text_at_each_call(agent, moved_on):
    agent.edits("src/tax.py", "tax", "duty").does("mv README.md NOTES.md")
    with tree_of(agent, moved_on()) as tree:
        assert tree.text_of("src/tax.py", 1) == TAX
        assert tree.text_of("src/tax.py", 2) == TAX.replace("tax", "duty")
        assert [tree.text_of("README.md", n) for n in (2, None)] == ["A shop.\n", None]
        assert tree.text_of(".gitignore", None) == "gen/\n"
        assert tree.text_of("../shop/README.md", 1) is None
        assert tree.changed_by(1) == ["src/tax.py"]
        assert tree.changed_by(2) == ["NOTES.md", "README.md"]
        assert tree.paths(None) == [".gitignore", "NOTES.md", "src/cart.py", "src/tax.py"]


SCRIPT = """python3 -c 'open("{}", "w").write(open("{}").read() + "# more")' """.format


@pytest.mark.parametrize(
    ("source", "is_read_later", "expected"),
    [
        ("src/tax.py", False, ["src/tax.py"]),
        ("README.md", False, []),
        ("README.md", True, ["src/tax.py"]),
    ],
)
def test_a_file_that_a_script_may_only_have_read_is_not_changed(
    agent, moved_on, source, is_read_later, expected
):
    agent.does(SCRIPT("src/tax.py", source))
    if is_read_later:
        agent.reads("src/tax.py").reads("README.md")
    with tree_of(agent, moved_on()) as tree:
        assert tree.changed_by(1) == expected


def test_untracked_files_have_a_text_but_ignored_ones_are_not_listed(agent, repo):
    write_tree(repo.root, {"gen/a.py": "a\n", "notes/b.md": "\ufeffb\n", "c.bin": "\0"})
    with tree_of(agent, repo) as tree:
        texts = [tree.text_of(path, None) for path in ("gen/a.py", "notes/b.md", "c.bin")]
        assert texts == ["a\n", "b\n", None]
        assert {"gen/a.py", "notes/b.md"}.intersection(tree.paths(1)) == {"notes/b.md"}


def test_a_session_with_no_calls_has_files_to_search(agent, moved_on):
    with tree_of(agent.hears("Hello."), moved_on()) as tree:
        assert tree.files_at(None, CancelToken()).engine.grep("def tax").shown == 1


def test_changes_in_a_worktree_are_the_sessions_changes(agent, repo):
    agent.does("git worktree add -q .worktrees/fix -b fix")
    agent.edits(".worktrees/fix/src/tax.py", "tax", "duty").reads("README.md")
    with tree_of(agent, repo) as tree:
        assert tree.changed_by(2) == ["src/tax.py"]
        assert ["duty" in tree.text_of("src/tax.py", n) for n in (2, 3, None)] == [0, 1, 1]
        assert tree.files_at(None, CancelToken()).engine.grep("def duty").shown == 1


def test_removing_a_worktree_changes_no_file(agent, repo):
    agent.does("git worktree add -q .worktrees/fix -b fix")
    agent.edits(".worktrees/fix/src/tax.py", "tax", "duty").does("rm -rf .worktrees/fix")
    with tree_of(agent, repo) as tree:
        assert [tree.changed_by(n) for n in (2, 3)] == [["src/tax.py"], []]


def test_a_worktree_of_another_repository_is_not_ours(agent, repo):
    agent.runs("git -C /srv/other worktree add /srv/other-fix", "", exit_code=0)
    agent.runs("rm /srv/other-fix/README.md", "", exit_code=0)
    with tree_of(agent, repo) as tree:
        assert (tree.changed_by(2), tree.folder.others) == ([], ())


def test_outside_git_the_sessions_edits_are_undone(agent):
    agent.edits("src/tax.py", "tax", "duty").writes("new.py", "x\n")
    shutil.rmtree(agent.clone.root / ".git")
    with tree_of(agent, agent.clone) as tree:
        assert tree.text_of("src/tax.py", 1) == TAX
        assert [tree.text_of("new.py", n) for n in (2, None)] == [None, "x\n"]
        assert tree.changed_by(2) == ["new.py"]
        assert tree.paths(1) == [".gitignore", "README.md", "src/cart.py", "src/tax.py"]
