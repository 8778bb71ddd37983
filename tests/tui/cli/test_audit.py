import json

import pytest
from click.testing import CliRunner

from grepglass.search.errors import GrepglassError
from grepglass.search.sessions import finding_as_markdown
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.trees.checkout import open_checkout
from grepglass.tui.cli.audit import command

from support.logs import load, pi_call, pi_entry, pi_header, pi_log, write

KEY = "ghp_" + "a1b2c3d4e5f6g7h8"
PROMPT = f"<b>Find</b> [it](x) \x1b[2J with {KEY}"
ODD_REPLY = f" {KEY}\x1b[0m\r\n\ttail "


def run(*words):
    return CliRunner().invoke(command, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def root(tree):
    return tree({".gitignore": "gen/\n", "gen/tax.py": "tax_rate = 'confidential'\n"}, git=True)


@pytest.fixture
def log(tmp_path, root):
    """It is written after the files, which would otherwise be in doubt."""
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
    assert "gen/tax.py:1 is ignored" in report
    assert not [word for word in ("confidential", KEY[4:], "\x1b") if word in report]
    revealed = run(log, "--root", root, "--reveal", *form).stdout
    assert "confidential" in revealed


def test_markdown_keeps_users_text_as_text(log, root):
    report = run(log, "--root", root, "--markdown").stdout
    assert r"\<b\>Find\</b\> \[it\](x)" in report
    assert '- Call 2: `` grep pattern="tax_rate|`x`" ``' in report


def test_without_a_tree_nothing_counts_as_verified(log):
    report = run(log).stdout
    assert "Not replayed: the log's folder, /srv/shop, is not on this machine" in report
    assert "only the log was checked." in report
    assert "replay is switched off" in run(log, "--no-replay").stdout


@pytest.mark.parametrize(
    ("kind", "status"),
    [("false-empty", 1), ("misled", 1), ("any", 1), ("capped", 0), ("wasted", 0)],
)
def test_fail_on_sets_the_exit_code(log, root, kind, status):
    assert run(log, "--root", root).exit_code == 0
    assert run(log, "--root", root, "--fail-on", kind).exit_code == status


def test_fail_on_is_an_error_where_nothing_could_be_checked(log):
    with pytest.raises(GrepglassError, match=r"could not be checked: .* give --root"):
        run(log, "--fail-on", "misled")
    assert run(log).exit_code == run(log, "--fail-on", "misled", "--no-replay").exit_code == 0


def test_the_review_comes_first_and_replays_details_need_a_flag(log, root):
    report = run(log, "--root", root).stdout
    assert report.startswith(
        "It read no file and changed none. It said that tax_rate does not exist"
    )
    assert "Profile:" not in report
    assert "Profile: pi" in run(log, "--root", root, "--details").stdout


@pytest.mark.parametrize(
    ("kind", "status"), [("wasted", 1), ("retried", 1), ("any", 0), ("false-empty", 0)]
)
def test_a_retried_call_fails_only_a_build_that_asks_for_it(tmp_path, kind, status):
    records = [
        pi_header(),
        *pi_call("c1", "grep", {"pattern": 'total"'}, "No matches found"),
        *pi_call("c2", "grep", {"pattern": "total"}, "cart.py:3: total = 0"),
    ]
    result = run(write(tmp_path / "a.jsonl", records), "--fail-on", kind, "--no-replay")
    assert result.exit_code == status
    assert "1 wasted call: a stray quote in the pattern (about" in result.stdout


def test_a_finding_as_markdown_stands_alone(log, root):
    session = load(log)
    with open_checkout(session, str(root)) as checkout:
        audit = Auditor(session, checkout).finished()
    text = finding_as_markdown(audit, audit.top)
    for part in ("### Misled", "tax_rate|`x`", "```\n  No matches found", "There is no tax"):
        assert part in text
    assert "- Cause: ignored (.gitignore:1 gen/)" in text
    assert "- Remedy: " in text
    assert "confidential" not in text


def test_a_patch_gives_counts_for_each_file(tmp_path):
    log = write(tmp_path / "a.jsonl", pi_log())
    hunk = "@@ -3,2 +3 @@\n-total = 0\n-count = 0\n+total = 1\n"
    diff = write(tmp_path / "fix.diff", f"--- a/cart.py\n+++ b/cart.py\n{hunk}")
    (file,) = json.loads(run(log, "--patch", diff, "--json").stdout)["patch"]["files"]
    assert (file["path"], file["lines"], file["seen"]) == ("cart.py", 2, 1)
    assert file["first_seen"] == [{"line": 3, "call": 1}]
    assert [(each["first"], each["closest"]["call"]) for each in file["unseen"]] == [(4, 1)]
    assert "Seen first in call 1: line 3" in run(log, "--patch", diff).stdout


def test_a_folder_ends_with_a_total(log):
    write(log.with_name("b.jsonl"), pi_log("b2", second=5))
    total = run(log.parent).stdout.split("\n\n")[-1]
    assert total.startswith("Total of 2 sessions: No sign in the log alone")
    assert "0 of 2 verified." in total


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
