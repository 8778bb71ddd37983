"""Parsing a line, splitting it into steps, and telling what it is for."""

import subprocess
import sys

import pytest

from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.classification import looks_like_command
from grepglass.search.shell.commands import commands_in
from grepglass.search.shell.program import inner_of, program_of
from grepglass.search.shell.steps import classify, steps_in, without_other_work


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
    assert inner_of(commands[3]).patterns[0].text == "z"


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
        ("git status && sed -n 1,5p a", ToolKind.READ),
        ("make; cat log | jq .", ToolKind.READ),
        ("git show main:a.py | head", ToolKind.READ),
        ("timeout 5 rg x", ToolKind.GREP),
        ("rg x app/(shop)/a.ts", ToolKind.GREP),
        ("while read f; do grep x $f; done < list", ToolKind.GREP),
        ("git show main", None),
        ("find . -name '*.pyc' | xargs rm", None),
        ("python - <<EOF\ncat a\nEOF", None),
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
def test_patterns_do_not_look_like_commands(text):
    assert not looks_like_command(text)


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("rg  x | head", "rg  x | head"),
        ("cd a && make && rg x; git status; cat b", "cd a && rg x; cat b"),
        ("rg x; make && cat b", "rg x; cat b"),
        ("make || cat log; rg x", "rg x"),
        ("which rg && rg x", "rg x"),
        ("bash -lc 'make; rg x'", "bash -lc 'rg x'"),
        ("cat > a <<EOF && rg x\nrg y\nEOF\ncat a", "rg x; cat a"),
        ("f=a; f=$(pick); cat $f", "cat $f"),
        ('rg x; cd "$(pick)" && rg y', "rg x"),
        ("rg x | jq .", None),
        ("echo hi; make", None),
    ],
)
def test_other_work_is_left_out_of_a_line(line, kept):
    assert without_other_work(line) == kept


def test_each_step_knows_its_folder():
    steps = steps_in("ls; cd a; (cd x); cd ../b && rg y; cd $D; ls; cd /top; ls")
    assert [step.folder for step in steps] == ["", "", "a", "a", "b", "b", None, None, "/top"]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("cat > f <<'E'\n  $é\n\nE", "  $é\n\n"),
        ('cat <<E > f && ls\n\\$a "b"\nE', '$a "b"\n'),
        ("cat > f <<-E\n\ta\n\tE", "a\n"),
        ("cat > f <<E\nE", ""),
        ("cat > f <<E\n$a\nE", None),
    ],
)
def test_a_here_document_is_data(line, text):
    command = commands_in(line)[0]
    assert (command.here_document, command.writes) == (text, [("f", False)])


def test_a_command_says_whether_it_changes_files():
    commands = commands_in("sed -i.bak s/a/b/ f; rm -rf *.o; sed -n 1p f; find . -delete")
    assert [program_of(each).changes_files(each) for each in commands] == [True, True, False, True]
    assert [each.is_literal for each in commands] == [True, False, True, True]


def test_powershell_has_its_own_names_and_no_step_to_replay():
    line = r"Set-Location src\api; dir -Recurse; type a.py"
    steps = steps_in(line, ShellDialect.POWERSHELL)
    assert [step.kind for step in steps] == [None, ToolKind.FIND, ToolKind.READ]
    assert steps[1].folder == r"src\api"
    assert without_other_work(line, ShellDialect.POWERSHELL) is None


def test_loading_a_profile_imports_neither_the_parser_nor_the_programs():
    script = (
        "import sys; from grepglass.search import Engine; Engine('.', profile='claude-code');"
        "print([name for name in sys.modules if 'tree_sitter' in name or '.programs.' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
