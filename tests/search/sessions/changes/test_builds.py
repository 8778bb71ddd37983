import pytest

from grepglass.search.logs.session import Message, Speaker
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.changes.builds import failed_places, has_passed, last_pass_over
from grepglass.search.sessions.changes.turns import turns_of

from support.sessions import Agent

PATHS = ("a.py", "a.md", "web/a.py", "web/b.py", "api/b.py", "api/c.py", "dist/d.py")
FILES = dict.fromkeys(PATHS, "pay()\n\n")


@pytest.fixture
def ran(tmp_path):
    def run(command, output, **facts):
        agent = Agent(tmp_path, "opencode").runs(command, output, **facts)
        return Auditor(agent.session).audit.calls[0]

    return run


@pytest.mark.parametrize(
    ("command", "output", "facts", "expected"),
    [
        ("make test", "ok", {"exit_code": 0}, True),
        ("make test", "ok", {"exit_code": 1}, False),
        ("make test", "ok", {"is_error": True}, False),
        ("make test", "1 failed", {"exit_code": 0}, False),
        ("mkdir a", "", {"exit_code": 0}, False),
    ],
)
def test_which_calls_are_runs_that_passed(ran, command, output, facts, expected):
    assert has_passed(ran(command, output, **facts)) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("make test", 1),
        ("cd web && make test", 1),
        ("cd api && make test", 0),
        ("go build ./web/...", 1),
        ("go build ./api/...", 0),
    ],
)
def test_a_run_that_names_a_folder_took_in_only_that(ran, command, expected):
    assert last_pass_over("web/a.go", [ran(command, "", exit_code=0)]) == expected


CASES = {
    "exact path": ("make", "a.py:1: no", ["a.py:1"]),
    "line zero": ("make", "a.py:0: no", []),
    "document": ("make", "a.md:1: no", []),
    "built file": ("make", "dist/d.py:1: no", []),
    "built file by name": ("make", "d.py:1: no", []),
    "shorter path": ("make", "c.py:1: no", ["api/c.py:1"]),
    "longer path": ("make", "/ci/api/c.py:1: no", ["api/c.py:1"]),
    "other folder": ("make", "web/c.py:1: no", []),
    "installed copy": ("make", ".venv/lib/api/c.py:1: no", []),
    "either of two": ("make", "b.py:1: no", []),
    "folder in the command": ("make -C web all", "b.py:1: no", ["web/b.py:1"]),
    "search alone": ("grep -rn pay .", "a.py:1: no", []),
    "search beside a build": ("make; grep -rn pay .", "a.py:1:pay()", []),
    "build beside a search": ("make; grep -rn pay .", "a.py:1: no", ["a.py:1"]),
    "blank line": ("make; grep -rn pay .", "a.py:2: no", ["a.py:2"]),
    "build that quotes the line": ("make", "a.py:1: cannot call pay()", ["a.py:1"]),
}


@pytest.mark.parametrize("case", CASES)
def test_which_of_the_projects_lines_a_failure_names(ran, history, case):
    command, output, expected = CASES[case]
    places = failed_places(ran(command, output, exit_code=1), history(FILES))
    assert [f"{place.path}:{place.line}" for place in places] == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [("error: no\n --> a.py:1:1", True), ("a.py:1:1: no", True), ("a.py:1: in run", False)],
)
def test_a_compilers_error_differs_from_a_frame(ran, history, output, expected):
    (place,) = failed_places(ran("make", output, exit_code=1), history(FILES))
    assert place.is_diagnostic == expected


def test_a_flood_of_errors_is_cut_short(ran, history):
    call = ran("make", "".join(f"a.py:{n}: no\n" for n in range(1, 300)), exit_code=1)
    assert len(failed_places(call, history({"a.py": "\n" * 300}))) == 200


def test_only_the_user_starts_a_turn_and_only_the_main_agent_ends_one(ran):
    call, done = ran("make", ""), Message(Speaker.AGENT, "Done.")
    brief, report = (Message(each, "Hi.", subagent="a") for each in (Speaker.USER, Speaker.AGENT))

    def finished(*events):
        return [turn.is_finished for turn in turns_of(events)]

    assert finished(call, done) == finished(call, brief, done) == [True]
    assert finished(done, call) == finished(call, report) == [False]


def test_a_run_that_passed_failed_nowhere(ran, history):
    assert failed_places(ran("make", "a.py:1: ok", exit_code=0), history(FILES)) == []


def test_an_edit_is_no_run_whatever_its_text_says(coder, history):
    agent = coder({"a.py": "pay()\n"}).edits("a.py", "pay", "tax")
    edit = agent.events[-1]
    edit.args, edit.text = {"new": "make test"}, "Done."
    assert not has_passed(agent.audit().calls[0])
    edit.text = "a.py:1: error: no"
    assert failed_places(agent.audit().calls[0], history(FILES)) == []
