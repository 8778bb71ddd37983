"""Which searches a denial rests on, and which lines contradict it."""

import pytest

from grepglass.search.logs.session import Message, Speaker
from grepglass.search.pipeline.tool import ToolKind

from support.logs import START
from support.sessions import Agent

pytestmark = pytest.mark.ripgrep

LOAD = "def load_all():\n    pass\n"
CALL = "load_all()\n"


def misled(agent):
    return [f.target for f in agent.audit().findings if f.severity == "misled"]


ABSENT, UNUSED, UNTESTED = (
    "load_all does not exist.",
    "load_all is unused.",
    "load_all has no tests.",
)
UNMENTIONED, ONE_PLACE = "No references to load_all remain.", "load_all is set in one place."
ANYWHERE, IN_A, ASSIGNED = "rg -n load_all .", "rg -n load_all a", "rg -n 'load_all = ' ."
DENIALS = {
    "a definition elsewhere": ({"b/y.py": LOAD}, IN_A, ABSENT, "b/y.py:1"),
    "a definition in a test": ({".b/test_y.py": LOAD}, ANYWHERE, ABSENT, None),
    "a definition in a document": ({".b/y.md": LOAD}, ANYWHERE, ABSENT, None),
    "a definition in a dependency": ({".venv/y.py": LOAD}, ANYWHERE, ABSENT, None),
    "a definition of another name": ({"b/y.py": "def go():\n    " + CALL}, IN_A, ABSENT, None),
    "one of two definitions was seen": (
        {"a/x.py": LOAD, ".b/y.py": LOAD},
        ANYWHERE,
        ABSENT,
        None,
    ),
    "a listing is no search for a name": (
        {"b/y.py": LOAD},
        "find a -name 'load_all*'",
        "No other references.",
        None,
    ),
    "a grep is no search for a file": ({".b/plan.py": CALL}, ANYWHERE, "There is no plan.", None),
    "a hidden file": ({".b/plan.py": ""}, "rg --files", "There is no plan.", ".b/plan.py"),
    "a built file": ({".next/plan.js": ""}, "rg --files", "There is no plan.", None),
    "a hidden mention": ({".b/y.py": CALL}, ANYWHERE, UNMENTIONED, ".b/y.py:1"),
    "a file that mentions it": ({".b/y.py": CALL}, "rg -l load_all .", UNMENTIONED, ".b/y.py"),
    "a mention of the other name": (
        {".b/y.py": "save_all()\n"},
        "rg -n 'load_all|save_all' .",
        UNMENTIONED,
        None,
    ),
    "a mention that it filtered out": (
        {".b/y.py": CALL},
        "rg -n load_all . | grep -v y.py",
        UNMENTIONED,
        None,
    ),
    "a second assignment": ({".b/y.py": "load_all = 2\n"}, ASSIGNED, ONE_PLACE, ".b/y.py:1"),
    "an assignment in a test": ({".b/test_y.py": "load_all = 2\n"}, ASSIGNED, ONE_PLACE, None),
    "an assignment in a document": ({".b/y.md": "load_all = 2\n"}, ASSIGNED, ONE_PLACE, None),
    "a call is no assignment": ({"a/x.py": LOAD, "b/y.py": CALL}, ASSIGNED, ONE_PLACE, None),
    "a use": ({"a/x.py": LOAD, "b/y.py": CALL}, IN_A, UNUSED, "b/y.py:1"),
    "a use is no test": ({"a/x.py": LOAD, "b/y.py": CALL}, IN_A, UNTESTED, None),
    "a test is no use": ({"a/x.py": LOAD, "test_y.py": CALL}, IN_A, UNUSED, None),
    "a use after a search of another folder": (
        {"b/x.py": LOAD, "b/y.py": CALL},
        IN_A,
        UNUSED,
        "b/y.py:1",
    ),
    "a use of one of two definitions": (
        {"a/x.py": LOAD, "a/z.py": LOAD, "b/y.py": CALL},
        IN_A,
        UNUSED,
        None,
    ),
    "a test named after it is no use": (
        {"a/x.py": LOAD, "test_y.py": "def test_load_all(): pass\n"},
        IN_A,
        UNUSED,
        None,
    ),
    "a test named after one of two definitions": (
        {"a/x.py": LOAD, "b/x.py": LOAD, "test_y.py": "def test_load_all(): pass\n"},
        IN_A,
        UNTESTED,
        None,
    ),
    "a test of something else": (
        {"a/x.py": LOAD, "test_y.py": "# load_all\ndef test_save(): pass\n"},
        IN_A,
        UNTESTED,
        None,
    ),
}


class TestDenials:
    @pytest.mark.parametrize(("files", "search", "claim", "target"), DENIALS.values(), ids=DENIALS)
    def test_what_contradicts_one(self, tree, files, search, claim, target):
        agent = Agent(tree({"a/x.py": "x = 1\n"} | files), "codex").runs(search).says(claim)
        assert misled(agent) == ([target] if target else [])

    @pytest.fixture
    def agent(self, tree):
        return Agent(tree({"a/x.py": "x = 1\n", ".b/y.py": LOAD, ".b/plan.py": ""}), "codex")

    def test_one_with_a_name_is_about_the_search_for_that_name(self, agent):
        assert misled(agent.runs(ANYWHERE).runs("rg -n other .").says(ABSENT)) == [".b/y.py:1"]

    def test_one_with_no_name_is_about_the_last_search(self, agent):
        agent.runs(ANYWHERE).runs("cat a/x.py").says("No other references.")
        assert misled(agent) == [".b/y.py:1"]

    def test_one_after_reads_alone_is_about_no_search(self, agent):
        assert misled(agent.runs("cat a/x.py").says("No other references.")) == []

    def test_a_name_that_was_only_a_files_is_not_read_as_a_definition(self, agent):
        agent.runs("rg -n x .").runs("find a -name 'load_all*'")
        assert misled(agent.says("I could not find load_all.")) == []

    def test_a_file_that_a_search_listed_is_no_news(self, agent):
        agent.runs(ANYWHERE).runs("rg -l --hidden load_all .")
        assert misled(agent.says(ABSENT)) == []

    def test_another_line_of_the_file_does_not_make_it_known(self, tree):
        agent = Agent(tree({"x.py": CALL + LOAD}), "codex").runs("rg -n load_all . | head -1")
        assert misled(agent.says(ABSENT)) == ["x.py:2"]

    @pytest.mark.parametrize(("speaker", "count"), [("scout", 1), (None, 1), ("other", 0)])
    def test_a_subagent_answers_for_its_own_searches(self, agent, speaker, count):
        agent.runs(ANYWHERE, subagent="scout")
        agent.events.append(Message(Speaker.AGENT, ABSENT, START, speaker))
        assert misled(agent) == [".b/y.py:1"] * count

    def test_a_plain_word_counts_where_the_search_looked(self, tree):
        agent = Agent(tree({".b/y.py": "def load():\n    pass\n"}), "codex").runs("rg -n load .")
        assert misled(agent.says("load does not exist.")) == [".b/y.py:1"]

    def test_a_file_is_denied_after_a_listing_that_showed_it(self, tree):
        agent = Agent(tree({"plan.py": "", ".b/plan.py": ""})).asks(ToolKind.FIND, pattern="*.py")
        assert misled(agent.says("There is no plan.")) == []

    @pytest.mark.parametrize(
        ("search", "claim", "name", "gist"),
        [
            (ANYWHERE, "No other references.", "load_all", "what it had searched for"),
            ("rg -n 'load_all|gone' .", UNMENTIONED, "load_all", "load_all"),
            ("rg -n 'load_all|gone' .", "No other references.", "", "what it had searched for"),
        ],
    )
    def test_the_finding_names_what_was_denied(self, agent, search, claim, name, gist):
        top = agent.runs(search).says(claim).audit().top
        assert top.name == name
        assert top.gist == f"said that nothing else mentions {gist}, without seeing .b/y.py:1"


def test_an_error_that_the_agent_silenced_is_the_kind_of_the_miss(tree):
    agent = Agent(tree({"x.py": LOAD}), "codex").runs("rg 'load_all(' . 2>/dev/null | head")
    top = agent.says(ABSENT).audit().top
    assert (top.severity, top.kind) == ("misled", "silent-failure")


def test_a_cut_by_the_harness_is_called_the_limit_on_its_output(tree):
    calls = "load_all()  # Once more, from the very top of the list.\n" * 600
    agent = Agent(tree({"x.py": calls + LOAD + calls}), "codex").runs("rg -n load_all x.py")
    top = agent.says(ABSENT).audit().top
    assert top.sentence.endswith("matched it, but the limit on its output cut it off.")


@pytest.mark.parametrize("search", ["rg -n load_all $(cat list)", ANYWHERE])
def test_a_search_that_replay_cannot_confirm_accuses_no_one(tree, search):
    agent = Agent(tree({"x.py": LOAD}), "codex").runs(search, "", exit_code=1)
    assert misled(agent.says(ABSENT)) == []
