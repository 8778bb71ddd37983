import pytest

from grepglass.search.logs.session import Gap, Usage
from grepglass.search.sessions import as_plain_text, audit_json, audit_sections, review_of

BILLS = "def pay_bill(bill):\n    return 1\n\n\ndef spare():\n    pass\n"
USERS = {f"jobs/j{n}.py": "import bills\nbills.pay_bill(1)\n" for n in range(5)}


@pytest.fixture
def agent(coder):
    return coder({"bills.py": BILLS} | USERS).reads("bills.py")


def news(agent):
    return review_of(agent.audit()).sentences[1:]


def test_it_opens_with_what_was_read_changed_and_never_seen(agent):
    audit = agent.reads("jobs/j0.py").edits("bills.py", "return 1", "return 2").audit()
    summary = "It read 2 files and changed 1. It never saw 4 of the 5 uses of what it changed."
    assert review_of(audit).summary == audit_json(audit)["verdict"] == summary


def test_it_says_so_when_every_use_was_seen(agent):
    assert news(agent) == ("No sign that a search misled it.",)
    for path in USERS:
        agent.reads(path)
    agent.edits("bills.py", "return 1", "return 2")
    assert news(agent) == ("It saw the 5 uses of what it changed.",)


def test_what_the_log_does_not_hold_is_not_called_unseen(agent):
    agent.events.append(Gap("A subagent's log is missing.", subagent="helper"))
    agent.edits("bills.py", "return 1", "return 2")
    assert news(agent) == ("The log does not show whether it saw the uses of what it changed.",)
    assert review_of(agent.audit()).parts[0].rows[0].aside == "may have seen 5 of 5 uses"
    assert news(agent.reads("jobs/j0.py")) == (
        "It saw at least 1 of the 5 uses of what it changed.",
    )


def test_many_uses_in_one_file_are_folded_unless_they_differ(coder):
    agent = coder({"bills.py": BILLS, "job.py": "import bills\n" + "bills.pay_bill(1)\n" * 4})
    agent.runs("sed -n 5p job.py").edits("bills.py", "return 1", "return 2")
    (change,) = review_of(agent.audit()).parts[0].rows
    rows = {row.text: (row.aside, [each.line for each in row.children]) for row in change.children}
    assert rows == {"job.py:2 and 2 more": ("never seen", [3, 4]), "job.py:5": ("in context", [])}


def test_broken_uses_lead_and_then_builds_that_failed(agent):
    agent.edits("bills.py", "(bill)", "()")
    assert news(agent)[0].endswith("of pay_bill, and left behind 5 uses, starting at jobs/j0.py:2.")
    agent.builds("jobs/j0.py:2:1: error: pay_bill\n").does("rm -r jobs")
    assert news(agent)[0] == "Builds failed along the way, on uses that it had left in 1 file."


@pytest.mark.ripgrep
def test_the_search_that_hid_most_is_named(agent):
    agent.does("rg -n --sort path import jobs | head -4")
    agent.does("rg -n --sort path pay_bill jobs | head -1").says("Done.")
    assert news(agent) == ("Call 3 showed 1 of its 5 matches, and it went on without the rest.",)


def test_with_no_files_it_says_that_only_the_log_was_checked(agent):
    assert "only the log was checked" in review_of(agent.audit_of_log()).summary


def test_the_text_is_short_unless_details_are_asked_for(agent):
    audit = agent.edits("bills.py", "pay_bill", "settle").edits("bills.py", "pass", "1").audit()
    short, long = (as_plain_text(audit_sections(audit, details=each)) for each in (False, True))
    assert "pay_bill → settle (saw 0 of 5 uses)\n    jobs/j0.py:2 (still has the old name;" in short
    assert ("…and 2 more" in short, "j4.py" in short, "spare" in short) == (True, False, False)
    assert ("…and 2 more" in long, "j4.py" in long, "spare" in long) == (False, True, True)


def test_json_has_the_changes_and_the_places_to_check(agent):
    fields = audit_json(agent.edits("bills.py", "pay_bill", "settle").audit())
    expected = {"name": "pay_bill", "path": "bills.py", "change": "removed", "call": 2, "uses": 5}
    assert expected.items() <= fields["changes"][0].items()
    expected = {"path": "jobs/j0.py", "line": 2, "name": "pay_bill", "seen": "never"}
    assert expected.items() <= fields["to_check"][0].items()


def test_wasted_calls_that_shared_a_request_cost_it_once(agent):
    agent.events.insert(0, Usage(1000))
    agent.reads("a.py").reads("b.py").events.append(Usage(9000))
    first, second = agent.says("Done.").audit().findings
    assert first.tokens_lost == 9000 > 100 > second.tokens_lost


def test_a_growing_log_gives_the_review_that_the_whole_log_does(agent):
    auditor = agent.auditor()
    for step in (
        lambda: agent.edits("bills.py", "pay_bill", "settle"),
        lambda: agent.says("Done."),
        lambda: agent.hears("More.").does("rm jobs/j0.py"),
    ):
        auditor.update(step().session)
        assert review_of(auditor.finished()) == review_of(agent.auditor().finished())
