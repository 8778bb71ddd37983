"""Replay applies the harness's settings as they were at each call."""

from grepglass.search.model import Cause
from grepglass.search.sessions.reports.audit_text import audit_sections
from grepglass.search.sessions.reports.outline import as_plain_text

from support.logs import CWD
from support.repositories import Repo, WorkingAgent
from support.sessions import Agent

SETTINGS = ".claude/settings.json"
FILES = {"app.py": "fee()\n", "billing/rates.py": "def fee():\n"}


def denying(pattern):
    return f'{{"permissions": {{"deny": ["Read({pattern})"]}}}}\n'


def applied(audit):
    return [[rule.pattern for rule in replay.settings] for replay in audit.replays.values()]


def test_a_rule_applies_from_the_call_after_it_was_written(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit(FILES, -100)
    agent = WorkingAgent(repo.clone("agent"), "claude-code")
    audit = agent.greps("fee").writes(SETTINGS, denying("billing")).greps("fee").audit_on(repo)
    assert (audit.verified, applied(audit)) == (2, [[], ["Read(billing)"]])
    assert audit.replays[3].hidden == {Cause.EXCLUDED: 1}


def test_a_rule_that_the_log_contradicts_is_not_applied(tree):
    agent = Agent(tree(FILES), "claude-code").greps("fee")
    tree({SETTINGS: denying("billing")})
    audit = agent.audit()
    assert (audit.verified, applied(audit), audit.replays[1].hidden) == (1, [[]], {})


def test_the_review_names_a_settings_file_that_was_not_applied(tree):
    audit = Agent(tree(FILES | {SETTINGS: "[]"}), "claude-code").greps("fee").audit()
    assert audit.verified == 1
    review = as_plain_text(audit_sections(audit))
    assert f"{SETTINGS} was not applied: it is not an object" in review


def test_only_the_home_folder_that_holds_the_log_gives_the_users_settings(tree, home, tmp_path):
    for folder, pattern in ((home, "app.py"), (tmp_path / "theirs", f"/{CWD}/billing/**")):
        (folder / ".claude").mkdir(parents=True)
        (folder / SETTINGS).write_text(denying(pattern))
    log = tmp_path / "theirs/.claude/projects/shop/s1.jsonl"
    agent = Agent(tree(FILES), "claude-code", path=log)
    audit = agent.calls("Grep", {"pattern": "fee"}, "Found 1 file\napp.py").audit()
    assert audit.verified == 1
    assert [rule.source for rule in audit.settings] == [f"{tmp_path}/theirs/{SETTINGS}"]
