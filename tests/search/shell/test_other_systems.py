"""Replay with utilities that, like Apple's, take no long flags and are not GNU's."""

import os
import shutil

import pytest

from grepglass.search.backends import sandbox
from grepglass.search.errors import ErrorKind
from grepglass.search.model import FlagKind

from support.sessions import Agent
from support.shell import reply_to

WITHOUT_GNU_FLAGS = """#!/bin/sh
for word; do
  case $word in
    --) break ;;
    --*|-printf) echo "{name}: illegal option -- $word" >&2; exit 1 ;;
  esac
done
exec {real} "$@"
"""


@pytest.fixture
def root(tree):
    return tree({"a b.txt": "b:2\na:1\n", "lib/c.py": "c\n"})


@pytest.fixture
def use_other_utilities(tmp_path, monkeypatch):
    def use():
        (folder := tmp_path / "bin").mkdir()
        for name in ("ls", "find", "sort", "cut", "wc", "sed"):
            (folder / name).write_text(WITHOUT_GNU_FLAGS.format(name=name, real=shutil.which(name)))
            (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setattr(sandbox, "landlock_version", lambda: 0)

    return use


@pytest.mark.parametrize(
    "line",
    [
        "ls --almost-all",
        "find . -name '*.py'",
        "sort --reverse a*.txt | cut --delimiter=: --fields=2",
        "wc --lines lib/c.py",
        "sed --quiet '/b/,/a/p' a*.txt",
    ],
)
def test_the_text_is_the_same_and_the_reply_names_the_stand_in(root, use_other_utilities, line):
    with_gnu = reply_to(root, line, terminal=True)
    use_other_utilities()
    reply = reply_to(root, line, terminal=True)
    assert (reply.text, reply.error) == (with_gnu.text, None)
    assert FlagKind.STAND_IN in {flag.kind for flag in reply.flags}


@pytest.mark.parametrize("line", ["ls --group-directories-first", r"find . -printf '%p\n'"])
def test_a_flag_that_only_gnu_has_is_not_the_agents_failure(root, use_other_utilities, line):
    use_other_utilities()
    assert reply_to(root, line).error.kind is ErrorKind.NOT_REPLAYED


@pytest.mark.parametrize(
    ("folder", "text"), [("/Users/dev/shop", "lib/c.py:c"), ("/home/dev/shop", "c")]
)
def test_only_apples_grep_names_a_single_file_under_r(root, folder, text):
    agent = Agent(root, cwd=folder).runs("grep -r c lib/c.py", text + "\n", cwd=folder)
    audit = agent.audit()
    assert [(row.path, row.text) for row in audit.calls[0].rows] == [("lib/c.py", "c")]
    assert audit.verified == 1
