"""Searches that are asked of a session, with --session and --before."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from grepglass.search import GrepglassError, open_audit
from grepglass.tui.cli import call, find, grep, read, search

from support.logs import CWD, pi_call, pi_header, write
from support.repositories import DAY, Repo

pytestmark = pytest.mark.ripgrep


@pytest.fixture
def session(tmp_path):
    """The agent reads one caller and edits it. Later the repository moves on."""
    repo = Repo(tmp_path / "shop")
    repo.commit({"a.py": "refund(first)\nclose(first)\n", "b.py": "refund(second)\n"}, -DAY)
    repo.commit({"a.py": None, "c.py": "refund(later)\n"}, DAY)
    edit = {"path": "a.py", "edits": [{"oldText": "refund(first)", "newText": "refund(first, 1)"}]}
    records = [
        pi_header(),
        *pi_call("c1", "read", {"path": "a.py"}, "refund(first)\nclose(first)\n"),
        *pi_call("c2", "edit", edit, "Successfully replaced 1 block(s) in a.py."),
    ]
    return ["--session", str(write(tmp_path / "run.jsonl", records)), "--root", str(repo.root)]


def run(module, *words, **options):
    return CliRunner().invoke(module.command, words, catch_exceptions=False, **options)


def states(result):
    rows = json.loads(result.stdout)["results"]
    return [(row["path"], row["line"], row["seen"], row["written"]) for row in rows]


def test_grep_runs_on_the_files_as_they_were_and_marks_each_row(session):
    assert run(grep, "refund", *session).stdout.splitlines() == [
        "written     a.py:1:refund(first, 1)",
        "never       b.py:1:refund(second)",
        "",
        "By the session's end, the agent had seen 1 of 2 results.",
    ]


@pytest.mark.parametrize(("before", "seen"), [("1", "never"), ("2", "in-context")])
def test_before_a_call(session, before, seen):
    result = run(grep, r"refund\(first\)", *session, "--before", before, "--json")
    assert states(result) == [("a.py", 1, seen, False)]


def test_a_file_has_the_best_state_of_its_lines(session):
    found = states(run(find, "*.py", *session, "--json"))
    assert found == [("a.py", None, "in-context", True), ("b.py", None, "never", False)]


def test_read_and_search(session):
    assert [row[2:] for row in states(run(read, "a.py", *session, "--json"))] == [
        ("in-context", True),
        ("in-context", False),
    ]
    ranked = states(run(search, "second", *session, "--mode", "keyword", "--json"))
    assert ranked == [("b.py", 1, "never", False)]


def test_a_call_may_name_the_sessions_own_folder(session):
    line = json.dumps({"tool": "Bash", "args": {"command": f"grep -Hn close {CWD}/a.py"}})
    result = run(call, *session, "--profile", "claude-code", input=line)
    assert states(result) == [("a.py", 2, "in-context", False)]
    assert json.loads(result.stdout)["text"] == f"{CWD}/a.py:2:close(first)"


def test_counts_are_estimates_where_a_files_past_is_not_known(session):
    def is_exact(*words):
        return json.loads(run(grep, "refund", *words, *session, "--json").stdout)["total_is_exact"]

    assert is_exact()
    write(Path(session[3], "gen/later.py"), "refund(generated)\n")
    write(Path(session[3], ".git/info/exclude"), "gen/\n")
    assert (is_exact(), is_exact("b.py")) == (False, True)
    assert "2 of about 2 | hidden: about 1 ignored" in run(grep, "refund", *session).stderr


def test_mistakes_are_named(session):
    assert "--before needs --session" in run(grep, "a", "--before", "1").output
    with pytest.raises(GrepglassError, match="there is no call 9"):
        run(grep, "a", *session, "--before", "9")
    with pytest.raises(GrepglassError, match="is not on this machine; give --root"):
        run(grep, "a", *session[:2])


def test_a_program_follows_a_growing_log_without_replaying_old_calls(session):
    _, log, _, root = session
    with open_audit(log, root=root) as audit:
        with open(log, "a") as file:
            records = pi_call("c3", "read", {"path": "b.py"}, "refund(second)\n")
            file.writelines(json.dumps(record) + "\n" for record in records)
        *_, newer = audit.follow()
        assert (audit.seen.paths(), newer.seen.paths()) == (["a.py"], ["a.py", "b.py"])
        assert newer.replays[1] is audit.replays[1]
        assert newer.verified == 2
