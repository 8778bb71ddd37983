"""What a pipeline showed, what it hid, and what it never asked for."""

import subprocess

import pytest

from grepglass.search.errors import ErrorKind
from grepglass.search.model import FlagKind, Unit
from grepglass.search.shell import hidden_filter, output, pipes

from support.shell import ledger, replayed, reply_to
from support.trees import numbered

IGNORED = "ignored by .gitignore:1 out/"


@pytest.fixture
def root(tree):
    files = {
        ".gitignore": "out/\n",
        "a.txt": numbered("plum {}", 30),
        "b.py": "plum jam\nother\n",
        "out/c.txt": "plum 1\nplum jam\n",
        "out/d.py": "plum tart\n",
    }
    return tree(files, git=True)


def places(reply):
    return [(row.path, row.line) for row in reply.results]


def flag_kinds(reply):
    return {flag.kind for flag in reply.flags}


def test_head_and_the_ignore_rules_are_each_named_for_what_they_hid(root):
    reply = reply_to(root, "rg -n plum | head -2")
    assert places(reply) == [("a.txt", 1), ("a.txt", 2)]
    assert ledger(reply) == {"past head -n 2": 29, IGNORED: 3}
    assert next(reply.groups[0].rows()).text == "plum 3"
    assert flag_kinds(reply) == {FlagKind.SILENT_CAP, FlagKind.ORDER_VARIES}


@pytest.mark.parametrize(
    "read", ["head -3 a.txt", "sed -n 4,6p a.txt", "cat a.txt | tail -3", "ls | head -3"]
)
def test_only_matches_are_counted_beside_a_read(root, read):
    reply = reply_to(root, f"{read}; grep -n plum out/c.txt | head -1")
    assert places(reply) == [("out/c.txt", 1)]
    assert ledger(reply) == {"past head -n 1": 1}
    assert sum(row.context for row in reply.rows) == 3


def test_a_head_that_is_exactly_filled_hides_nothing(root):
    assert ledger(reply_to(root, "grep plum a.txt | head -30")) == {}


@pytest.mark.parametrize(
    ("command", "hidden"),
    [
        ("rg plum | grep jam", {IGNORED: 1}),
        ("rg plum | grep -v 'plum [12]' | head -1", {"past head -n 1": 8, IGNORED: 2}),
        ("rg plum | head -5 | grep jam", {"past head -n 5": 1, IGNORED: 1}),
        ("rg plum | cut -d: -f2 | grep '^plum t'", {IGNORED: 1}),
        ("rg --files | grep 'py$'", {IGNORED: 1}),
        ("cat a.txt | grep -A1 'plum 7'", {}),
    ],
)
def test_only_what_the_filters_would_pass_counts_as_hidden(root, command, hidden):
    assert ledger(reply_to(root, command)) == hidden


def test_counts_are_unknown_when_too_much_would_have_to_be_filtered(root, monkeypatch):
    monkeypatch.setattr(hidden_filter, "MAX_FILTERED", 10)
    reply = reply_to(root, "rg plum | head -1 | grep plum")
    assert (reply.shown, reply.hidden, reply.total) == (1, None, None)


@pytest.mark.parametrize("ending", ["| wc -l", "| grep -c plum", "| wc -l | grep 3", ">/dev/null"])
def test_what_is_summed_up_is_not_capped(root, ending):
    reply = reply_to(root, f"rg plum {ending}")
    assert (reply.shown, ledger(reply)) == (0, {IGNORED: 3})


@pytest.mark.parametrize(
    ("command", "lines", "hidden"),
    [
        ("sed -n 4,5p a.txt", [4, 5], {"before sed -n 4,5p": 3, "past sed -n 4,5p": 25}),
        ("nl -ba a.txt | sed -n '29,$p'", [29, 30], {"before sed -n 29,$p": 28}),
        ("tail -n +9 a.txt | head -1", [9], {"before tail -n +9": 8, "past head -n 1": 21}),
        ("tail -1 a.txt", [30], {"before tail -n 1": 29}),
        ("grep -m2 plum a.txt", [1, 2], {"past grep -m 2": 28}),
        ("sort -r a.txt | head -1", [9], {"past head -n 1": 29}),
    ],
)
def test_a_page_has_an_offset_and_a_cap(root, command, lines, hidden):
    reply = reply_to(root, command)
    assert [row.line for row in reply.results] == lines
    assert ledger(reply) == hidden


def test_a_page_that_was_asked_for_needs_no_notice(root):
    reply = reply_to(root, "sed -n 4,5p a.txt")
    assert (reply.capped, reply.flags) == (True, ())


def test_a_far_page_is_reached_by_counts(tree):
    reply = reply_to(tree({"a.txt": numbered("{}", 50_000)}), "sed -n 40000p a.txt")
    assert reply.text == "40000\n"
    assert list(ledger(reply).values()) == [39_999, 10_000]


@pytest.mark.parametrize(
    ("command", "is_clipped"),
    [
        pytest.param("rg -rn jam b.py", True, marks=pytest.mark.ripgrep),
        pytest.param("rg -M 4 jam b.py", True, marks=pytest.mark.ripgrep),
        ("grep -o jam b.py", False),
        ("grep -Hn jam b.py | cut -c1-11", True),
        ("grep -Hn plum b.py | cut -c1-11", False),
        ("grep -H py b.py a.txt -e jam | cut -d: -f1", True),
        ("head -c 3 b.py", True),
    ],
)
def test_a_row_says_whether_its_match_survived(root, command, is_clipped):
    assert [row.clipped for row in reply_to(root, command).results] == [is_clipped]


def test_context_lines_are_not_results(root):
    reply = reply_to(root, "grep -C1 'plum 7' a.txt")
    assert [(row.line, row.context) for row in reply.rows] == [(6, True), (7, False), (8, True)]


def test_a_silenced_failure_is_still_the_error(root):
    reply, printed = replayed(root, "grep -E 'a(' a.txt 2>/dev/null | head")
    assert (reply.text, printed.status, reply.total) == ("", 0, None)
    assert reply.error.kind is ErrorKind.BAD_PATTERN
    assert flag_kinds(reply) == {FlagKind.SILENT_FAILURE}


def test_an_admitted_failure_is_not_flagged_and_no_match_is_none(root):
    missing = reply_to(root, "cat gone")
    assert (missing.error.kind, missing.flags) == (ErrorKind.MISSING, ())
    nothing, printed = replayed(root, "grep quince a.txt")
    assert (nothing.error, printed.status, nothing.total) == (None, 1, 0)


def test_rg_with_no_path_searches_an_input_that_is_a_pipe(root):
    reply, printed = replayed(root, "rg jam", stdin_is_pipe=True)
    assert (reply.text, printed.status, reply.hidden_count) == ("", 1, 2)
    assert FlagKind.MISLEADING in flag_kinds(reply)
    assert reply_to(root, "rg jam .", stdin_is_pipe=True).text == "./b.py:plum jam\n"


def test_a_terminal_gets_headings_only_from_the_last_stage(root):
    setting = {"terminal": True, "colour": False}
    assert reply_to(root, "rg jam", **setting).text == "b.py\n1:plum jam\n"
    assert reply_to(root, "rg jam | cat", **setting).text == "b.py:plum jam\n"
    assert places(reply_to(root, "ls", **setting)) == [(n, None) for n in ("a.txt", "b.py", "out")]


def test_listings_count_files(root):
    listed = reply_to(root, "ls -l")
    assert [(row.path, row.folder) for row in listed.results][-1] == ("out", True)
    assert (listed.unit, ledger(listed)) == (Unit.FILE, {"in dotfiles": 2})
    found = reply_to(root, "find . -name '*.py' | sort | head -1")
    assert (places(found), ledger(found)) == ([("b.py", None)], {"past head -n 1": 1})


def test_git_hides_what_it_does_not_track(root):
    subprocess.run(["git", "add", "b.py"], cwd=root, check=True)
    untracked = "excluded by git (not tracked)"
    assert ledger(reply_to(root, "git grep plum")) == {untracked: 30, IGNORED: 3}
    assert ledger(reply_to(root, "git ls-files '*.txt'")) == {untracked: 1, IGNORED: 1}


def test_files_that_never_reached_xargs_are_flagged(root):
    reply = reply_to(root, "rg --files | xargs grep jam | grep -v zzz")
    assert places(reply) == [("b.py", 1)]
    assert f"2 never reached xargs: {IGNORED}" in [flag.message for flag in reply.flags]


def test_find_exec_counts_its_search_and_not_its_listing(root):
    reply = reply_to(root, "find . -name '*.txt' -exec grep -H jam {} + | head -1")
    assert (places(reply), ledger(reply)) == ([("out/c.txt", 2)], {})


def test_an_awk_range_is_a_page(root):
    hidden = {"before awk NR==4,NR==5": 3, "past awk NR==4,NR==5": 25}
    assert ledger(reply_to(root, "awk 'NR==4,NR==5' a.txt")) == hidden


@pytest.mark.parametrize("command", ["which cat", "set -o pipefail; cat a.txt | head -1"])
def test_an_answer_that_depends_on_the_machine_is_flagged(root, command):
    assert FlagKind.STAND_IN in flag_kinds(reply_to(root, command))


def test_ugrep_obeys_gitignore_unless_it_is_bypassed(root):
    reply = reply_to(root, "grep -r jam .", grep_is_ugrep=True)
    assert (reply.text, ledger(reply)) == ("b.py:plum jam\n", {IGNORED: 1})
    assert reply.backend.stands_in_for == "ugrep"
    assert reply_to(root, "command grep -r jam .", grep_is_ugrep=True).shown == 2


def test_a_pattern_beyond_the_stand_in_is_flagged(root):
    assert reply_to(root, r"grep 'plum 3\d' a.txt", grep_is_ugrep=True).text == "plum 30\n"
    reply = reply_to(root, "grep -E 'plum(?= j)' b.py", grep_is_ugrep=True)
    assert (reply.shown, flag_kinds(reply)) == (1, {FlagKind.STAND_IN})


def test_bfs_words_a_missing_path_its_own_way(root):
    reply = reply_to(root, "find gone", find_is_bfs=True)
    assert reply.text == "bfs: error: gone: No such file or directory.\n"


@pytest.mark.ripgrep
def test_the_middle_of_a_huge_output_is_measured_exactly(tree, monkeypatch):
    monkeypatch.setattr(output, "END_BYTES", 500)
    monkeypatch.setattr(pipes, "_WORTH_MEASURING", 100)
    root = tree({f"{n:02}é.txt": numbered("plum {}", 40) + "plum" for n in range(20)})
    whole, ends = (replayed(root, "rg -n plum", keeps_middle=keeps) for keeps in (True, False))
    assert ends[1].size == whole[1].size == len(whole[0].text.encode())
    assert (ends[0].results, ledger(ends[0])) == (whole[0].results, ledger(whole[0]))


def test_ugrep_has_its_own_filters_line_ends_and_layout(tree):
    root = tree({"lib/a.py": "plum\r\nx\n", "lib/b.py": "plum\n", "c.py": "plum\n", "d.bin": "\0"})

    def text(command):
        return reply_to(root, command, grep_is_ugrep=True).text

    assert text("grep -r -A1 'plum$' lib") == "lib/a.py:plum\r\nlib/a.py-x\nlib/b.py:plum\n"
    assert text("grep -rl plum --exclude='a*' --include='lib/*.py' .") == "lib/b.py\n"
    assert text("grep -rc plum --exclude-dir=./lib .") == "c.py:1\n"
    assert text("grep -E 'plum {' c.py").endswith("(?m)plum {\n          \\___invalid repeat\n\n")


def test_ugrep_drops_bad_paths_first_and_lists_no_folders_files(tree):
    root = tree({"lib/a.py": "jam\n"})
    one_left = reply_to(root, "grep -n jam lib/a.py gone", grep_is_ugrep=True)
    assert one_left.text == "ugrep: warning: gone: No such file or directory\n1:jam\n"
    listing = reply_to(root, "grep -l jam lib; echo $?", grep_is_ugrep=True)
    assert listing.text == "ugrep: lib is a directory\n1\n"
