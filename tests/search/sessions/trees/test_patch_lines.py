"""`--patch` takes diffs as people make them."""

import subprocess

import pytest

from grepglass.search.sessions.trees.patch_lines import read_patch

from support.repositories import environment

EDIT = "sed -i.orig 's/line 5$/five/' src/cart.py"


def patch_from(repo, line, **options):
    done = subprocess.run(
        ["bash", "-c", line], cwd=repo.root, env=environment(0), capture_output=True
    )
    (diff := repo.root.parent / "fix.diff").write_bytes(done.stdout)
    return read_patch(str(diff), str(repo.root), **options)


def changes(files):
    return {file.path: file.changed for file in files}


@pytest.mark.parametrize(
    "line",
    [
        "git diff",
        "git diff --no-prefix",
        "git diff --color=always",
        "git -c diff.mnemonicPrefix=true diff",
        "git diff --src-prefix=before/ --dst-prefix=after/",
        "git diff | sed 's/$/\r/'",
        "git diff | tr '\\n' '\\r'",
        "diff -u src/cart.py.orig src/cart.py",
        "diff -u ./src/cart.py.orig ./src/cart.py",
        'diff -u "$PWD/src/cart.py.orig" "$PWD/src/cart.py"',
        "mv src/cart.py src/cart.py.new; git checkout -q .; diff -u src/cart.py src/cart.py.new",
        "git clone -q . ../old; cd ..; diff -ru -x .git old shop",
        "git clone -q . ../old; diff -ru -x .git ../old .",
        "cd ..; diff -u shop/src/cart.py.orig shop/src/cart.py",
    ],
)
def test_any_form_of_a_diff_gives_the_same_lines(repo, line):
    assert changes(patch_from(repo, f"{EDIT}; {line}")) == {"src/cart.py": (5,)}


def test_several_commits_are_counted_in_the_file_before_the_first(repo):
    text = (repo.root / "src/cart.py").read_text()
    repo.commit({"src/cart.py": (text := "one\ntwo\n" + text), "new.py": "a\n"}, 1)
    text = text.replace("two", "2").replace("line 9", "nine")
    repo.commit({"src/cart.py": None, "src/basket.py": text, "new.py": "b\n"}, 2)
    repo.commit({"src/basket.py": text.replace("line 12", "twelve")}, 3)
    files = patch_from(repo, "git format-patch --stdout HEAD~3")
    assert changes(files) == {"src/cart.py": (1, 9, 12), "new.py": ()}
    assert files[1].quoted == {number: f"cart line {number}" for number in files[1].quoted}


@pytest.mark.parametrize("revisions", ["main..fix", "main...fix", "..fix"])
def test_a_range_is_the_branchs_own_changes(repo, revisions):
    repo.git("checkout", "-qB", "main")
    repo.git("checkout", "-qb", "fix")
    repo.commit({"README.md": "Fixed.\n"}, 1)
    repo.git("checkout", "-q", "main")
    repo.commit({"src/tax.py": "other\n"}, 2)
    assert changes(read_patch(revisions, str(repo.root))) == {"README.md": (1,)}


def test_a_file_that_the_tree_lacks_is_marked(repo):
    line = "echo x >> README.md; echo x >> src/tax.py; git diff"
    files = patch_from(repo, line, has_file={"README.md", "tax.py"}.__contains__)
    assert {file.path: file.is_missing for file in files} == {"README.md": 0, "src/tax.py": 1}
