"""What a logged command showed, going by its text alone."""

import pytest

from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.shell.output_parser import output_without_other_work, parse_output
from grepglass.search.shell.settings import ShellSettings

from support.sessions import Agent
from support.shell import reply_to
from support.trees import numbered

POWERSHELL = ShellSettings(dialect=ShellDialect.POWERSHELL)


def places(command, output, shell=None):
    rows = parse_output(command, output, "/srv", shell or ShellSettings()).rows
    return rows and [(row.path.removeprefix("/srv/"), row.line) for row in rows]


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
        "awk 'NR>=2 && NR<=3' a.txt",
        "cat a.txt | nl -ba | tail -n +6",
        "find lib -type f -exec grep -Hn jam {} +",
        "sed -n 1,2p a.txt && sed -n 2,2p lib/b.txt",
        "nl -ba lib/b.txt | sed -n 1,80p; cat a.txt",
        "cat lib/b.txt; printf '\\n--- next ---\\n'; grep -n 'plum 3' a.txt; echo; echo \"$?\"",
        "pwd && ls lib && echo --- && cat a.txt",
        "grep -n jam lib/b.txt || echo none",
        "bash -c 'head -2 lib/b.txt'",
    ],
)
def test_parsing_a_reply_gives_the_rows_that_were_shown(tree, command):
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


def test_a_terminals_colours_are_ignored():
    text = "\x1b[35ma.py\x1b[0m\r\n\x1b[32m4\x1b[0m:x\r\n"
    (row,) = parse_output("rg x", text, "/srv", ShellSettings(terminal=True)).rows
    assert (row.path, row.line, row.text) == ("/srv/a.py", 4, "x")


def test_a_full_head_and_a_failure_are_noticed():
    assert parse_output("rg x | head -2", "a:x\nb:x\n", "/srv").fills_cap
    failed = parse_output("rg '('", "rg: regex parse error:\n  (\nerror: unclosed\n", "/srv")
    assert (failed.failed, failed.rows) == (True, ())


def test_a_heading_that_the_file_also_holds_separates_nothing():
    assert places("cat a.md; echo ---; cat b.md", "x\n---\ny\n") == [("a.md", 1), ("b.md", 1)]
    assert places("cat a.md; echo ---; cat b.md", "---\nx\n---\ny\n") is None


def test_reads_that_did_not_fill_their_ranges_cannot_be_told_apart():
    assert places("sed -n 1,2p a; sed -n 1,2p b", "x\ny\nz\n") is None


@pytest.mark.parametrize(
    ("command", "output", "own"),
    [
        ("mkdir -p out && rg -n x", "a:1:x\n", "a:1:x\n"),
        ("make > log; rg -n x", "a:1:x\n", "a:1:x\n"),
        ("git status; echo ==; rg -n x", "clean\n==\na:1:x\n", "==\na:1:x\n"),
        ("nl -ba a | sed -n 4,9p && git log", "     4\tx\nabc Fix\n", "     4\tx\n"),
        ("go vet; rg -n x", "b:2:unused\na:1:x\n", None),
    ],
)
def test_other_work_is_taken_out_where_its_output_can_be_told_apart(command, output, own):
    assert output_without_other_work(command, output) == own
    assert (places(command, output) is None) == (own is None)


def test_a_line_of_a_file_is_not_taken_for_another_programs_error():
    parsed = parse_output("grep e ci.yml", "env: prod\nset: 3\n", "/srv")
    assert ([row.text for row in parsed.rows], parsed.failed) == (["env: prod", "set: 3"], False)


@pytest.mark.parametrize("speaker", ["zsh:1", "(eval):1"])
def test_a_glob_that_zsh_could_not_match_is_a_failure_and_no_row(speaker):
    text = f"{speaker}: no matches found: --include=*.js\n"
    parsed = parse_output("grep -rn x --include=*.js . | head", text, "/srv")
    assert (parsed.rows, parsed.failed) == ((), True)


def test_one_file_that_a_glob_or_xargs_gave_is_not_named():
    assert places("grep -n x *.py", "3:x = 'a.py:4:'\n") is None
    assert places("ls | xargs grep -n x", "a.py:3:x\n") == [("a.py", 3)]


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        (r"rg -n x .\src", ".\\src\\a.js:4:x\r\n", [("./src/a.js", 4)]),
        (r"rg.exe -n x src\a.js 2>$null", "4:x\r\n", [("src/a.js", 4)]),
        (r"Get-Content src\api\a.js", "x\r\ny\r\n", [("src/api/a.js", 1), ("src/api/a.js", 2)]),
        ("gc -Path 'it''s.txt' -TotalCount 1", "x\r\n", [("it's.txt", 1)]),
        ("cat a | Select-Object -Skip 10 -First 1", "x\r\n", [("a", 11)]),
        ("Get-Content a -Tail 1", "x\r\n", None),
        ("Get-Content $file", "x\r\n", None),
        ("Get-Content a | ForEach-Object { $_; $n++ }", "x\r\n", None),
    ],
)
def test_in_powershell_a_backslash_separates_folders(command, output, expected):
    assert places(command, output, POWERSHELL) == expected


@pytest.mark.ripgrep
def test_a_tools_log_and_a_shells_log_of_one_search_audit_alike(tree):
    root = tree({"a.py": "before\nplum\nafter\nfar\n", "b.py": "plum\n"})
    by_tool = Agent(root, "claude-code").greps("plum", context=1)
    by_shell = Agent(root, "claude-code").runs("rg -n -C1 plum")
    rows = [agent.audit_of_log().calls[0].rows for agent in (by_tool, by_shell)]
    assert sorted(rows[0], key=repr) == sorted(rows[1], key=repr)
    for agent in (by_tool, by_shell):
        auditor = agent.auditor()
        auditor.finished()
        assert [auditor.finished().target(f"a.py:{line}").seen for line in (1, 3, 4)] == [
            True,
            True,
            False,
        ]
