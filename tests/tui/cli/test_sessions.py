import json
import os

from click.testing import CliRunner

from grepglass.tui.cli.sessions import command

from support.logs import CWD, iso, pi_entry, pi_header, pi_log, write

LOG = ".pi/agent/sessions/x/a.jsonl"


def run(*words):
    return CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False)


def test_json_is_a_line_for_each_session(tmp_path):
    path = write(tmp_path / LOG, pi_log())
    result = run("--home", os.path.relpath(tmp_path), "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout) == {
        "id": "a1",
        "harness": "pi",
        "path": str(path),
        "cwd": CWD,
        "started": iso(),
        "title": "Where is the café's total?",
        "branch": None,
    }


def test_the_table_shortens_the_home_folder_and_disarms_escapes(home):
    write(home / LOG, [pi_header(cwd=f"{home}/shop"), pi_entry("user", "\x1b[2JGo\nnow")])
    heading, _, row = run().stdout.splitlines()
    assert heading.split() == ["AGE", "HARNESS", "ID", "FOLDER", "TITLE"]
    assert row.split()[1:] == ["pi", "a1", "~/shop", "␛[2JGo", "now"]


def test_a_path_is_listed_with_what_was_left_out(tmp_path):
    write(tmp_path / "a.jsonl", pi_log())
    write(tmp_path / "torn.zip", b"PK\x03\x04")
    result = run(tmp_path, "--json")
    assert json.loads(result.stdout)["id"] == "a1"
    assert result.stderr.startswith(f"Left out {tmp_path}/torn.zip: a damaged ZIP")


def test_no_sessions_is_exit_1():
    result = run("--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == "No agent sessions under ~.\n"
