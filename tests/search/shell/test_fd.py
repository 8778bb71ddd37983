"""Each expected text is what fd 10.4 printed for the same files."""

import pytest

from support.shell import ledger, reply_to
from support.trees import Link

NAMES = "a.py skip.py B.PY .hid.py out/m.py lib/c.py lib/deep/a.tar.gz"
FILES = dict.fromkeys(NAMES.split(), "") | {
    ".gitignore": "out/\n",
    ".fdignore": "skip.py\n",
    "ln.py": Link("a.py"),
}


@pytest.fixture
def root(tree):
    return tree(FILES, git=True)


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("fd py", "B.PY a.py lib/c.py ln.py"),
        ("fd PY", "B.PY"),
        ("fd -t d", "lib/ lib/deep/"),
        ("fd -tf -d 1 -e py", "B.PY a.py"),
        ("fd -e tar.gz . ./lib", "./lib/deep/a.tar.gz"),
        ("fd -I -g '[ms]*.py'", "out/m.py skip.py"),
        ("fd -H -F .hid", ".hid.py"),
        ("fd -p 'lib/.*py'", "lib/c.py"),
        ("fd -E lib -E '*.py'", "B.PY"),
        ("fdfind . out", "out/m.py"),
    ],
)
def test_fd_prints_what_the_real_one_prints(root, line, printed):
    assert reply_to(root, line).text.split() == printed.split()


def test_what_fd_skips_is_counted_by_rule(root):
    assert ledger(reply_to(root, "fd -s py | head -1")) == {
        "past head -n 1": 2,
        "ignored by .fdignore:1 skip.py": 1,
        "ignored by .gitignore:1 out/": 1,
        "in dotfiles": 1,
    }


def test_a_missing_folder_is_fds_own_error(root):
    assert reply_to(root, "fd x nope").text == (
        "[fd error]: Search path 'nope' is not a directory.\n"
        "[fd error]: No valid search paths given.\n"
    )
