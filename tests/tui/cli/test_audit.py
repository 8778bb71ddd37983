import json

import pytest
from click.testing import CliRunner

from grepglass.search.errors import GrepglassError
from grepglass.tui.cli.audit import command

from support.logs import pi_call, pi_entry, pi_header, pi_log, write

KEY = "ghp_" + "a1b2c3d4e5f6g7h8"
PROMPT = f"<b>Find</b> [it](x) \x1b[2J with {KEY}"
ODD_REPLY = f" {KEY}\x1b[0m\r\n\ttail "


def run(*words):
    return CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def root(tree):
    return tree({".gitignore": "gen/\n", "gen/tax.py": "tax_rate = 'confidential'\n"}, git=True)


@pytest.fixture
def log(tmp_path):
    records = [
        pi_header(),
        pi_entry("user", PROMPT),
        *pi_call("c1", "bash", {"command": "make"}, ODD_REPLY),
        *pi_call("c2", "grep", {"pattern": "tax_rate|`x`"}, "No matches found"),
        pi_entry("assistant", [{"type": "text", "text": "There is no tax_rate."}]),
    ]
    return write(tmp_path / "logs/a.jsonl", records)


def test_json_has_every_call_with_its_text_as_sent(log, root):
    audit = json.loads(run(log, "--root", root, "--json").stdout)
    build, grep = audit["calls"]
    assert (audit["harness"], audit["replayed"], audit["searches_and_reads"]) == ("pi", 1, 1)
    assert (build["id"], build["tool"], build["args"]) == ("c1", "bash", {"command": "make"})
    assert (build["text"], build["findings"]) == (ODD_REPLY, [])
    assert grep["findings"] == audit["findings"]
    finding = grep["findings"][0]
    assert (finding["kind"], finding["target"]) == ("false-empty", "gen/tax.py:1")
    assert (finding["rule"], finding["excerpt"]) == (".gitignore:1", None)


@pytest.mark.parametrize("form", [(), ("--markdown",)])
def test_reports_keep_hidden_contents_and_secrets_unless_asked(log, root, form):
    report = run(log, "--root", root, *form).stdout
    assert "gen/tax.py:1 matches and is ignored" in report
    assert not [word for word in ("confidential", KEY[4:], "\x1b") if word in report]
    revealed = run(log, "--root", root, "--reveal", *form).stdout
    assert "confidential" in revealed
    assert KEY[4:] in revealed


def test_markdown_keeps_users_text_as_text(log, root):
    report = run(log, "--root", root, "--markdown").stdout
    assert r"Find \[it\](x)" in report
    assert '- `` grep pattern="tax_rate|`x`" ``' in report


def test_unchecked_is_not_healthy(log):
    report = run(log).stdout
    assert "Not replayed: the log's folder, /srv/shop, is not on this machine" in report
    assert "0 of 1 verified." in report
    assert "replay is switched off" in run(log, "--no-replay").stdout


@pytest.mark.parametrize(("kind", "status"), [("false-empty", 1), ("any", 1), ("capped", 0)])
def test_fail_on_sets_the_exit_code(log, root, kind, status):
    assert run(log, "--root", root).exit_code == 0
    assert run(log, "--root", root, "--fail-on", kind).exit_code == status


def test_a_target_is_explained(log, root):
    result = run(log, "--root", root, "--target", "gen/tax.py:1")
    assert result.exit_code == 1
    assert "The agent never saw gen/tax.py:1." in result.stdout
    assert "ignored (call 2, from replay)" in result.stdout


def test_a_folder_is_a_line_of_json_for_each_session(log):
    write(log.with_name("b.jsonl"), pi_log("b2", second=5))
    lines = run(log.parent, "--json").stdout.splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["b2", "a1"]


def test_bad_options(log):
    assert run(log, "--json", "--markdown").exit_code == 2
    assert run(log, "--no-replay", "--at", "HEAD").exit_code == 2
    with pytest.raises(GrepglassError, match="no such file or folder"):
        run(log, "--root", "/no/such")
