"""An ignored group names the file, line and rule that hid it."""

import subprocess

from grepglass.search import Engine

from support.backends import places, ripgrep_scope
from support.trees import write_tree

HIT = "hit\n"


def rules(reply):
    return {path: str(group.rule) for group in reply.groups for path in group.files()}


@ripgrep_scope
def test_each_kind_of_ignore_file_is_named(tree, home, backend):
    write_tree(home, {".config/git/ignore": "*.bak\n"})
    ignore_files = {
        ".gitignore": "# output\nout/\n*.log\n!keep.log\n",
        ".git/info/exclude": "\nmine.txt\n",
        ".ignore": "notes/\n",
        ".rgignore": "*.min.js\r\n",
        "gen/.gitignore": "/*.c\n",
    }
    hidden = {
        "out/deep/a.txt": ".gitignore:2 out/",
        "run.log": ".gitignore:3 *.log",
        "mine.txt": ".git/info/exclude:2 mine.txt",
        "notes/n.txt": ".ignore:1 notes/",
        "app.min.js": ".rgignore:1 *.min.js",
        "gen/a.c": "gen/.gitignore:1 /*.c",
        "old.bak": f"{home}/.config/git/ignore:1 *.bak",
    }
    shown = ["gen/sub/b.c", "keep.log"]
    root = tree(ignore_files | dict.fromkeys([*hidden, *shown], HIT), git=True)
    reply = Engine(root, backend=backend).grep("hit")
    assert [row.path for row in reply.results] == shown
    assert rules(reply) == hidden


@ripgrep_scope
def test_a_rule_above_the_root_applies(tree, backend):
    top = tree({".gitignore": "*.log\n", "sub/a.log": HIT}, git=True)
    assert rules(Engine(top / "sub", backend=backend).grep("hit")) == {
        "a.log": "../.gitignore:1 *.log"
    }


@ripgrep_scope
def test_gitignore_means_nothing_outside_a_repository(tree, backend):
    reply = Engine(tree({".gitignore": "*.log\n", "a.log": HIT}), backend=backend).grep("hit")
    assert (reply.shown, reply.hidden) == (1, {})


@ripgrep_scope
def test_an_inner_repository_has_its_own_rules(tree, backend):
    root = tree({".gitignore": "*.log\n", "a.log": HIT}, git=True)
    write_tree(root / "inner", {".gitignore": "*.tmp\n", "b.log": HIT, "c.tmp": HIT}, git=True)
    reply = Engine(root, backend=backend).grep("hit")
    assert places(reply.results) == ["inner/b.log:1"]
    assert rules(reply) == {
        "a.log": ".gitignore:1 *.log",
        "inner/c.tmp": "inner/.gitignore:1 *.tmp",
    }


@ripgrep_scope
def test_a_worktree_obeys_its_repositorys_exclude_file(tree, tmp_path, backend):
    main = tree({".git/info/exclude": "*.mine\n"}, git=True)
    git = ["git", "-C", main, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    subprocess.run([*git, "worktree", "add", "-q", tmp_path / "second"], check=True)
    root = write_tree(tmp_path / "second", {"a.mine": "gitdir\n"})
    reply = Engine(root, backend=backend).grep("gitdir")
    assert rules(reply) == {"a.mine": f"{main}/.git/info/exclude:1 *.mine"}


@ripgrep_scope
def test_the_global_file_is_the_one_that_gits_settings_name(tree, home, backend):
    write_tree(home, {".gitconfig": "[core]\n\texcludesFile = ~/never\n", "never": "*.x\n"})
    reply = Engine(tree({"a.x": HIT}, git=True), backend=backend).grep("hit")
    assert rules(reply) == {"a.x": f"{home}/never:1 *.x"}


@ripgrep_scope
def test_ignored_outranks_dotfile_and_a_named_folder_is_searched(tree, backend):
    root = tree({".gitignore": ".env\nout/\n", ".env": HIT, ".ci/a": HIT, "out/b": HIT}, git=True)
    engine = Engine(root, backend=backend)
    assert engine.grep("hit").hidden == {"ignored": 2, "dotfile": 1}
    assert places(engine.grep("hit", path="out").results) == ["out/b:1"]
