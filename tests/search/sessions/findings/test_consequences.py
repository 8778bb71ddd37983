"""The consequences that follow an edit, and so need the files as they were before it."""

import pytest

from grepglass.search.logs.session import Compaction

from support.repositories import DAY, Repo, WorkingAgent

pytestmark = pytest.mark.ripgrep

LOAD, CALL = "def load_all():\n    pass\n", "load_all()\n"
ANYWHERE, IN_A = "rg -n load_all .", "rg -n load_all a"


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "shop")


def agent_in(repo, files):
    repo.commit({"a/x.py": "x = 1\n"} | files, -DAY)
    return WorkingAgent(repo.clone("agents"), "opencode")


DUPLICATES = {
    "a function": (LOAD, ANYWHERE, LOAD, 1),
    "a plain word": ("def load(): pass\n", "rg -n load .", "def load(): pass\n", 0),
    "a constant": ("MAX_SIZE = 1\n", "rg -n MAX_SIZE .", "MAX_SIZE = 2\n", 0),
    "the first is a method": ("class A:\n    def load_all(): pass\n", ANYWHERE, LOAD, 0),
    "a listing is no search for it": (LOAD, "find a -name 'load_all*'", LOAD, 0),
}


@pytest.mark.parametrize(("old", "search", "new", "count"), DUPLICATES.values(), ids=DUPLICATES)
def test_what_is_defined_twice(repo, old, search, new, count):
    agent = agent_in(repo, {".b/y.py": old}).does(search).writes("new.py", new)
    assert [f.kind for f in agent.audit_on(repo).findings].count("duplicate") == count


def test_a_definition_in_a_later_turn_is_matched_with_that_turns_search(repo):
    agent = agent_in(repo, {".b/y.py": LOAD}).does(ANYWHERE).hears("Add it.").writes("new.py", LOAD)
    assert "duplicate" not in [f.kind for f in agent.audit_on(repo).findings]


@pytest.mark.parametrize(("when", "count"), [("before", 1), ("between", 0), ("after", 1)])
def test_a_file_that_changed_between_the_search_and_the_claim_is_no_evidence(repo, when, count):
    agent = agent_in(repo, {".b/y.py": CALL + "x = 1\n"})
    steps = {
        "before": lambda: agent.does(ANYWHERE),
        "between": lambda: agent.says("No references to load_all remain."),
        "after": lambda: None,
    }
    for moment, step in steps.items():
        if moment == when:
            agent.edits(".b/y.py", "x = 1", "x = 2")
        step()
    assert [f.severity for f in agent.audit_on(repo).findings].count("misled") == count


class TestLeftBehind:
    @pytest.fixture
    def agent(self, repo):
        return agent_in(repo, {"a/x.py": LOAD, "b/y.py": "import a.x\na.x.load_all()\n"})

    @pytest.fixture
    def after_a_rename(self, repo):
        def finding(agent):
            agent.edits("a/x.py", "load_all", "fetch_all").says("Done.")
            (only,) = agent.audit_on(repo).findings
            assert only.kind == "left-behind"
            return only

        return finding

    def test_a_search_of_that_very_file_sought_it(self, agent, after_a_rename):
        assert after_a_rename(agent.does(r"rg -n 'shop\.load_all' b/y.py")).severity == "misled"

    def test_a_line_that_it_had_read_needed_no_search(self, agent, after_a_rename):
        finding = after_a_rename(agent.reads("b/y.py"))
        assert finding.sentence.endswith("The agent had seen that line.")

    def test_nor_is_a_search_blamed_for_it(self, agent, after_a_rename):
        assert after_a_rename(agent.reads("b/y.py").does(IN_A)).cause is None

    def test_a_line_that_it_had_lost_is_not_blamed_on_a_missing_search(self, agent, after_a_rename):
        agent.reads("b/y.py").events.append(Compaction())
        assert after_a_rename(agent).sentence.endswith("lost it from its context.")

    def test_a_search_that_found_something_has_no_fault(self, agent, after_a_rename):
        finding = after_a_rename(agent.does(IN_A))
        assert (finding.severity, finding.cause, finding.fault) == ("misled", "outside-path", None)

    def test_a_use_that_was_also_denied_is_one_finding(self, agent, after_a_rename):
        claim = "load_all is unused."
        assert after_a_rename(agent.does(IN_A).says(claim)).claim == claim


def test_a_call_that_only_led_to_a_note_keeps_its_own_finding(repo):
    agent = agent_in(repo, {"a/x.py": LOAD, "README.md": "Call load_all.\n"})
    agent.greps('load_all"').edits("a/x.py", "load_all", "fetch_all").says("Done.")
    found = [(f.severity, f.call) for f in agent.audit_on(repo).findings]
    assert found == [("wasted", 1), ("note", 1)]


def test_a_search_that_came_after_the_definition_did_not_mislead(repo):
    agent = agent_in(repo, {".b/y.py": LOAD}).writes("new.py", LOAD).hears("Check it.")
    agent.does(ANYWHERE).does("ls")
    assert "duplicate" not in [f.kind for f in agent.audit_on(repo).findings]


def test_a_second_definition_is_no_finding_unless_an_experiment_shows_the_miss(repo):
    agent = agent_in(repo, {"b/y.py": LOAD}).runs(ANYWHERE, "", exit_code=1).writes("new.py", LOAD)
    assert agent.audit_on(repo).findings == ()
