"""Lines that must not be replayed. Landlock is off here, so our own checks stand alone."""

import os
import subprocess

import pytest
from hypothesis import given, strategies as st

from grepglass.search.backends import sandbox
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Call
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell import output
from grepglass.search.shell.output_parser import parse_output
from grepglass.search.shell.settings import ShellSettings

from support.shell import reply_to
from support.trees import Link, numbered, write_tree

REFUSED = {
    "would write": [
        *("cat a.txt > made", "cat a.txt 2>> made", "sed -i s/a/b/ a.txt", "sort -o made a.txt"),
        *("f=-delete; find . $f", "echo -i | xargs sed s/a/b/ a.txt"),
        *("find . -delete", "find . -fprint made", "uniq a.txt made", "cd trap && sort *"),
        *("timeout 5 sed -i s/a/b/ a.txt", "env X=1 find . -delete"),
        *(r"find . -name a.txt -exec cat {} \; -delete", "git show HEAD:a.txt > made"),
    ],
    "another program": [
        *("rg --pre cat x", "rg -nz x", r"find . -exec touch made {} \;", "git grep -O x"),
        *("fd a -x touch made", "fd -X rm"),
        "sort --compress-program=cat a.txt",
    ],
    "may write or run": [
        *("sed -n 'w made' a.txt", "sed 's/a/b/w made' a.txt", "sed s/a/b/e a.txt"),
        *("sed -n '1p;r ../outside/x' a.txt", "sed 's/[/]/e/' a.txt"),
    ],
    "substitution": [
        "echo $(ls)",
        "echo `ls`",
        'echo "$(ls)"',
        "cat <(ls)",
        "echo $((1+1))",
        "X=$(ls) ls",
    ],
    "not one of the programs": [
        "touch made",
        "ls; touch made",
        "if true; then ls; else touch made; fi",
        "./rg x",
        "bash -c 'touch made'",
        "zsh -c 'touch made'",
    ],
    "outside the": [
        *("cat ../outside/x", "cat door/x", "ls door/", "ls ..", "cd ..", "rg x ../outside"),
        *("grep -r x door", "find door/", "find . -newer ../outside/x", "wc -l door/x"),
        *("echo door/*", "echo */x", "echo ../*", "cat < door/x", "test -f door/x", "ls ~"),
        *("echo door/x | xargs cat", "git -C ../outside ls-files", "git ls-files ../outside"),
        *("git show HEAD:../outside/x", r"find . -name door -exec cat {}/x \;", "[[ -f door/x ]]"),
    ],
    "out of the allowed roots": ["grep -R x .", "rg -L x", "find -L ."],
    "not modelled": [
        *("rg x ''", "grep x a.txt/", "grep -m0 x a.txt"),
        *("grep -f a.txt a.txt", "ls -L", "tail -f a.txt", "git -c a=b grep x", "cat <<< a"),
        *(
            "xargs -a a.txt cat",
            "wc --files0-from=a.txt",
            "while true; do ls; done",
            "git ls-files -m",
        ),
    ],
    "not a regular file": ["cat pipe", "grep x pipe", "wc -l pipe"],
    "is not known": ["echo $HOME"],
    "sets a variable": [
        *("PATH=. ls", "env RIPGREP_CONFIG_PATH=a.txt rg x", "LC_ALL=de_DE.UTF-8 sort a.txt"),
        "PATH=. ; ls",
        "IFS=a; ls",
        "for PATH in .; do ls; done",
        "a[0]=1",
    ],
    "only as": [
        *("timeout 5 touch made", "timeout 0.1 ls", "timeout -s KILL 5 ls", "timeout $t ls"),
        *("env -C trap ls", "env", "timeout 5", "env X=1"),
    ],
    "under": [
        *("LC_ALL=C ls", "LC_ALL=C git grep x", "LC_ALL=C grep x é.txt"),
        *("timeout 1 sleep 5", "timeout 1 bash -c 'sleep 5'"),
        *("ls | xargs command cat", r"find . -exec timeout 5 cat {} \;"),
    ],
    "setting X for": ["X=1 cd trap", "X=1 bash -c ls"],
    "background": ["ls &"],
    "only with": [
        *("ls | xargs touch", "bash a.txt", "set -x", "which ../outside/x"),
        *("awk 'BEGIN { system(\"touch made\") }'", "awk 'NR==1 {print > \"made\"}' a.txt"),
    ],
    "only at the end": [r"find . -exec cat {} \; -o -name x", r"find . ! -exec cat {} \;"],
    "only for a file": ["git show HEAD", "git show HEAD -- a.txt"],
    "has no commit": ["git show elsewhere:a.txt", "git grep x elsewhere"],
    "not valid": ["echo 'open", "ls |", "echo \0"],
    "over": [
        "echo " + "a" * 30_000,
        "for n in {1..999} {1..9}; do true; done",
        "ls" + " | cat" * 41,
    ],
    "at most": ["echo {1..99}{1..99}"],
    "nested": ["( " * 30 + "ls" + " )" * 30],
}
PIECES = [
    *(
        "rg",
        "grep",
        "cat",
        "sed",
        "head",
        "tail",
        "find",
        "ls",
        "echo",
        "sort",
        "xargs",
        "cd",
        "wc",
    ),
    *("-n", "-r", "-c", "-1", "--", "-", "a.txt", ".", "*", "1,2p", "''", "é", "{a,b}", "$x"),
    *("awk", "NR==1", "-exec", "{}", "+", "[[", "]]", "set", "-e", "<<E", "`", '"', "**/"),
    *("|", "&&", "||", ";", "\n", "(", ")", "2>&1", "2>/dev/null", "<", "\\", "#", "printf"),
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    base = tmp_path_factory.mktemp("refusals")
    write_tree(base / "outside", {"x": "x private\n"})
    files = {"a.txt": "x\n", "door": Link("../outside"), "trap/-omade": "", "trap/z": ""}
    root = write_tree(base / "project", files, git=True)
    os.mkfifo(root / "pipe")
    return root


@pytest.fixture(autouse=True)
def no_landlock(monkeypatch):
    monkeypatch.setattr(sandbox, "landlock_version", lambda: 0)


@pytest.mark.parametrize(
    ("reason", "command"),
    [(reason, command) for reason, commands in REFUSED.items() for command in commands],
    ids=lambda text: text[:40].encode("unicode_escape").decode(),
)
def test_a_line_is_refused_with_its_reason(root, reason, command):
    reply = reply_to(root, command)
    assert reply.error.kind is ErrorKind.NOT_REPLAYED
    assert reason in reply.error.message
    assert (reply.rows, reply.total) == ((), None)
    assert not list(root.rglob("made")) and (root / "a.txt").read_text() == "x\n"


def test_a_refused_line_runs_nothing_first(root):
    assert reply_to(root, "grep -r x . && sort -o made a.txt").command == ""


@pytest.mark.parametrize("command", ["grep -r private .", "rg private", "find . -name x", "ls -R"])
def test_a_link_out_of_the_roots_is_not_entered(root, command):
    reply = reply_to(root, command)
    assert not any(row.path.endswith("/x") for row in reply.rows)
    assert "private" not in reply.text


def test_a_repository_cannot_name_a_program_or_another_work_tree(tree, tmp_path):
    write_tree(tmp_path / "elsewhere", {"private.txt": "x\n"})
    root = tree({"a.txt": "x\n"}, git=True)
    settings = {"core.fsmonitor": f"touch {root}/made", "core.worktree": f"{tmp_path}/elsewhere"}
    for setting in settings.items():
        subprocess.run(["git", "config", *setting], cwd=root, check=True)
    assert reply_to(root, "git ls-files --others").text == "a.txt\n"
    assert not (root / "made").exists()


def test_a_prefix_confines_the_real_programs_too(tree):
    engine = Engine(tree({"in/a.txt": "x\n", "b.txt": "x\n"}), prefix="in")
    assert engine.call(Call("shell", {"command": "ls"})).error.kind is ErrorKind.NOT_REPLAYED
    assert engine.call(Call("shell", {"command": "grep -r x ."})).text.startswith(
        "./in/a.txt:x\n\n"
    )


def test_output_has_a_limit_unless_only_its_ends_are_kept(tree, monkeypatch):
    monkeypatch.setattr(output, "END_BYTES", 100)
    monkeypatch.setattr(output, "MAX_OUTPUT_BYTES", 1000)
    root = tree({"a.txt": numbered("{:9}", 500)})
    assert "over the limit" in reply_to(root, "cat a.txt").text
    assert reply_to(root, "head -50 a.txt").text == numbered("{:9}", 50)
    assert reply_to(root, "cat a.txt", keeps_middle=False).shown == 20


@given(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))
def test_no_line_raises(root, command):
    assert "private" not in reply_to(root, command).text
    assert "private" not in reply_to(root, command, dialect=ShellDialect.ZSH).text
    for dialect in ShellDialect:
        assert not parse_output(command, "a:1:b\n", "/work", ShellSettings(dialect=dialect)).failed


def test_powershell_is_never_replayed_as_bash(root):
    reply = reply_to(root, r"cat a\.txt", dialect=ShellDialect.POWERSHELL)
    assert reply.error.message == "not replayed: PowerShell is not modelled"
