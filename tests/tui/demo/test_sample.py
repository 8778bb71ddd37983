import os
import shutil
import subprocess
import time
from itertools import pairwise

import pytest
from click.testing import CliRunner

from grepglass.search import GrepglassError, open_audit
from grepglass.search.sessions import SessionDigester, find_sessions
from grepglass.tui.cli.demo import command
from grepglass.tui.demo.sample import keep_sample, temporary_sample, write_sample

NOW = 1_780_000_000


def git(root, *words):
    return subprocess.check_output(["git", *words], cwd=root, text=True)


def contents(sample):
    logs = {log.name: log.read_text() for log in sample.home.glob(".*/projects/**/*.jsonl")}
    return git(sample.root, "log"), git(sample.root, "diff"), logs


def test_the_toured_session_leaves_a_use_behind_and_is_not_running(home):
    sample = write_sample(home, time.time())
    with open_audit(sample.session) as audit:
        assert not audit.session.is_running
        assert (audit.top.kind, audit.top.target) == ("left-behind", "workers/nightly.py:15")
        assert (audit.verdict.misled, audit.verified) == (1, len(audit.searches_and_reads))
        assert all(replay.hidden_is_exact for replay in audit.replays.values())
        assert audit.seen.of("shop/payments/ledger.py", None).state.seen == "subagent"
        assert audit.seen.of("README.md", None).state.seen == "forgotten"
        requests = audit.context.requests
        drops = [b.before_call for a, b in pairwise(requests) if b.tokens < a.tokens]
        assert drops == list(audit.context.compactions) == [audit.top.call]
        assert not any(request.is_estimate for request in requests)


def test_every_reply_is_verified_and_the_advice_pays(home):
    write_sample(home, time.time())
    digester = SessionDigester()
    report = digester.report([(each, digester.digest(each)) for each in find_sessions(home)])
    assert (report.sessions, report.verdict.misled) == (12, 2)
    assert report.verdict.verified == report.verdict.searches_and_reads
    assert "shop/admin.py" in report.suggestions[0].action
    assert report.suggestions[0].saving > report.input / 10


def test_the_sample_is_the_same_with_git_alone_and_the_users_own_git_settings(home, monkeypatch):
    (folder := home / "sample").mkdir()
    first = contents(write_sample(folder, NOW))
    shutil.rmtree(folder)
    folder.mkdir()
    (programs := home / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    (home / ".gitconfig").write_text("[commit]\ngpgsign = true\n")
    assert contents(write_sample(folder, NOW)) == first


def test_a_temporary_sample_leaves_nothing_behind_and_ignores_the_users_deny_rules(home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"permissions": {"deny": ["Read(**/*.py)"]}}')
    before = dict(os.environ)
    with temporary_sample(NOW) as sample:
        assert "def is_refundable" in sample.session.path.read_text()
    assert not sample.home.exists()
    assert dict(os.environ) == before


def test_keep_writes_a_new_folder_and_never_an_old_one(home):
    folder = home / "my sample"
    assert f"cd '{folder}/shop'" in CliRunner().invoke(command, ["--keep", str(folder)]).output
    assert len(git(folder / "shop", "ls-files").split()) > 100
    (folder / "shop/README.md").write_text("mine")
    with pytest.raises(GrepglassError, match="exists"):
        CliRunner().invoke(command, ["--keep", str(folder)], catch_exceptions=False)
    assert (folder / "shop/README.md").read_text() == "mine"


def test_without_git_the_error_names_it_and_no_folder_is_left(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "bin"))
    with pytest.raises(GrepglassError, match="git is not installed"):
        keep_sample(home / "sample", NOW)
    assert not (home / "sample").exists()
