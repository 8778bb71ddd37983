"""Parsing, classifying and reading back: all that needs no tree."""

import pytest

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.classification import looks_like_command
from grepglass.search.shell.commands import commands_in
from grepglass.search.shell.output_parser import parse_output
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.steps import classify

from support.shell import reply_to
from support.trees import numbered


def test_spans_point_into_the_line():
    line = "cd é && rg -ni -g '*.py' \"a b\" src 2>/dev/null | head -5"
    _, search, head = commands_in(line)
    assert [option.name for option in search.options] == [
        "--line-number",
        "--ignore-case",
        "--glob",
    ]
    assert line[slice(*search.options[2].value.span)] == "'*.py'"
    assert line[slice(*search.patterns[0].span)] == '"a b"'
    assert (search.patterns[0].text, search.paths) == ("a b", ["src"])
    assert line[head.piped_from : head.span[1]] == " | head -5"


def test_wrappers_and_subcommands_are_seen_through():
    commands = commands_in("git -C lib grep -e x; command egrep y; ls | xargs -0 grep -l z")
    assert [command.program for command in commands] == ["git grep", "grep", "ls", "xargs"]
    assert commands[1].is_system and commands[1].has("--extended-regexp")
    assert commands[3].inner.patterns[0].text == "z"


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("cd src && rg -n x 2>/dev/null | head", ToolKind.GREP),
        ("LC_ALL=C grep -r $NAME . || true", ToolKind.GREP),
        ("find . -name '*.py' | xargs grep x", ToolKind.GREP),
        (r"find . -exec grep x {} \;", ToolKind.GREP),
        ("bash -lc 'git --no-pager grep x'", ToolKind.GREP),
        ("rg --files | rg x", ToolKind.FIND),
        ("pwd; ls -la", ToolKind.LIST),
        ("nl -ba a | sed -n 1,5p", ToolKind.READ),
        ("awk 'NR<5' a", ToolKind.READ),
        ("make test | grep FAIL", None),
        ("sed -i s/a/b/ x", None),
        ("cat a > b", None),
        ("cat <<EOF\nx\nEOF", None),
        (r"find . -exec rm {} \;", None),
        ("git status", None),
        ("echo hi", None),
        ("", None),
    ],
)
def test_a_line_is_classified_even_if_it_cannot_be_replayed(command, kind):
    assert classify(command) is kind


@pytest.mark.parametrize(
    "text", ["rg x", "grep -rn 'open", "git grep x", "find . -name x", "cat a.py", "cd a && rg x"]
)
def test_commands_look_like_commands(text):
    assert looks_like_command(text)


@pytest.mark.parametrize(
    "text", ["", "rg", "cat food", "find the user", "def x(", "head|tail", "grep|rg x"]
)
def test_patterns_do_not(text):
    assert not looks_like_command(text)


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn plum .",
        "grep -rn -C1 'plum 2' . | head -20",
        "cd lib && grep -n plum b.txt; echo done",
        "grep -rl plum lib",
        "grep -rc jam .",
        "rg -n --heading plum",
        "find . -name '*.txt' | xargs grep -n jam",
        "find lib -type f | sort",
        "ls -la lib",
        "ls -R",
        "ls a.txt",
        "cat a.txt",
        "sed -n '2,3p;6p' a.txt",
        "tail -n +3 a.txt | head -2",
        "nl -ba a.txt | sed -n 4,5p",
        "bash -c 'head -2 lib/b.txt'",
    ],
)
def test_reading_back_gives_the_rows_that_were_shown(tree, command):
    root = tree({"a.txt": numbered("plum {}:1:", 7), "lib/b.txt": "plum jam\nx\n"})
    reply = reply_to(root, command)
    rows = parse_output(command, reply.text, str(root)).rows
    assert reply.results
    assert [(r.path, r.line, r.context) for r in rows] == [
        (f"{root}/{r.path}", r.line, r.context) for r in reply.rows
    ]


@pytest.mark.parametrize(
    "command",
    ["cat a b", "tail -2 a", "rg x | wc -l", "rg x; rg y", "make", "grep -rh x .", "ls $("],
)
def test_text_that_does_not_name_its_lines_gives_no_rows(command):
    assert parse_output(command, "1\n2\n", "/srv").rows is None


def test_a_terminals_colours_are_read_through():
    text = "\x1b[35ma.py\x1b[0m\r\n\x1b[32m4\x1b[0m:x\r\n"
    (row,) = parse_output("rg x", text, "/srv", ShellSettings(terminal=True)).rows
    assert (row.path, row.line, row.text) == ("/srv/a.py", 4, "x")


def test_a_full_head_and_a_failure_are_noticed():
    assert parse_output("rg x | head -2", "a:x\nb:x\n", "/srv").fills_cap
    failed = parse_output("rg '('", "rg: regex parse error:\n  (\nerror: unclosed\n", "/srv")
    assert (failed.failed, failed.rows) == (True, ())
