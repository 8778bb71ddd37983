import json

import pytest
from hypothesis import given, settings, strategies as st

from grepglass.search import CancelToken, Engine, ErrorKind, GrepglassError
from grepglass.search.ask import chat
from grepglass.search.ask.answer import Citation, Limits
from grepglass.search.ask.investigation import investigate
from grepglass.search.settings import data_folder

from support.bundles import contracts_zip
from support.logs import load
from support.model_server import HANG, Http, answers, calls, model_server, reads, says

QUESTION = "which contracts mention assignment?"
NDA, LEASE, SUPPLY = "legal/nda.txt", "legal/lease.pdf", "legal/supply.docx"


@pytest.fixture
def engine(tmp_path):
    with Engine(contracts_zip(tmp_path), prefix="legal") as engine:
        yield engine


def ask(engine, *script, timeout=30, on_step=lambda _: None, cancel=None, **limits):
    """The answer, and the requests that the server got."""
    with model_server(*script) as server:
        endpoint, cancel = server.endpoint(timeout=timeout), cancel or CancelToken()
        answer = investigate(engine, QUESTION, endpoint, Limits(**limits), cancel, on_step)
    return answer, server.requests


def told(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def test_an_answer_is_cited_from_documents_and_marked_as_the_models(engine):
    quotes = (LEASE, "assignment of this lease without consent"), (SUPPLY, "to an affiliate")
    answer, requests = ask(engine, reads(LEASE, SUPPLY, NDA), answers("Two do.", *quotes))
    assert answer.citations == (
        Citation(LEASE, "assignment of this lease\nwithout consent", line=2, page=2),
        Citation(SUPPLY, "to an affiliate", line=2),
    )
    assert answer.files_inspected == (LEASE, SUPPLY, NDA)
    assert answer.text == (
        "Two do.\n\n[Model-written (tiny on local). Files that could not be searched: 1 encrypted.]"
    )
    offered = {tool["function"]["name"] for tool in requests[0]["tools"]}
    assert offered == {"grep", "find", "read_file", "file_search", "answer"}
    assert NDA in requests[0]["messages"][1]["content"]
    assert "menu.txt" not in json.dumps(requests)


def test_lies_are_dropped_and_counted(engine):
    lies = (NDA, "Secrets are for sale"), (LEASE, "Lease of 4 Mill Lane"), ("made/up.txt", "x")
    answer, _ = ask(engine, reads(f"./{NDA}"), answers("Trust me.", *lies))
    assert answer.citations == (Citation(NDA),)
    assert "Dropped 2 citations of files that were not opened. Dropped 1 excerpt" in answer.text


def test_a_file_may_be_cited_by_the_absolute_path_that_opened_it(tree):
    root = tree({"a.txt": "rent\n"})
    path = str(root / "a.txt")
    answer, _ = ask(Engine(root), reads(path), answers("Yes.", (path, "rent")))
    assert answer.citations == (Citation("a.txt", "rent", 1),)


def test_an_excerpt_keeps_the_files_own_line_endings(engine):
    answer, _ = ask(engine, reads(NDA), answers("Five.", (NDA, "secret\nfor five years")))
    assert answer.citations == (Citation(NDA, "secret\r\nfor five years", 2),)


@pytest.mark.parametrize("template", ["{}", "Here it is:\n```json\n{}\n```"])
def test_an_answer_written_as_json_is_read(engine, template):
    written = json.dumps({"answer": "Five.", "citations": [{"path": NDA, "excerpt": "five"}, 7]})
    answer, _ = ask(engine, reads(NDA), says(template.format(written)))
    assert (answer.prose, answer.citations) == ("Five.", (Citation(NDA, "five", 3),))


def test_plain_prose_cites_what_was_opened(engine):
    answer, _ = ask(engine, reads(NDA, LEASE), says("Only lease.pdf, up to", "length"))
    assert answer.citations == (Citation(LEASE),)
    assert "cut the answer short" in answer.text


def test_an_answer_from_the_listing_has_no_citation_and_says_so(engine):
    answer, _ = ask(
        engine, calls(("find", {"pattern": "*.pdf"})), answers("Two.", (LEASE, "Lease"))
    )
    assert (answer.citations, answer.files_inspected) == ((), ())
    assert "No file was opened" in answer.text


def test_an_answer_from_grep_alone_still_gets_a_citation_by_a_read(engine):
    steps = []
    script = calls(("grep", {"pattern": "five"})), answers("Five.", (NDA, "five"), (LEASE, "Lease"))
    answer, _ = ask(engine, *script, on_step=steps.append)
    assert (answer.citations, answer.files_inspected) == ((Citation(NDA, "five", 3),), (NDA,))
    assert [(step.turn, step.reply.call.tool) for step in steps] == [
        (None, "find"),
        (1, "grep"),
        (None, "read_file"),
    ]


def test_what_cannot_be_read_is_not_inspected_and_the_answer_says_why(engine):
    paths = "legal/scan.pdf", "legal/salaries.txt", "kitchen/menu.txt", "../x", "legal"
    answer, requests = ask(engine, reads(*paths), answers("None.", *((p, "") for p in paths)))
    assert (answer.citations, answer.files_inspected) == ((), ())
    assert "legal/scan.pdf: the PDF has no text" in answer.text
    assert "legal/salaries.txt: this entry is encrypted" in answer.text
    assert all(text.startswith("Error") for text in told(requests[1]))


def test_the_file_limit_counts_distinct_files_and_is_stated(engine):
    answer, requests = ask(engine, reads(NDA, LEASE, f"legal/../{NDA}"), says("Done."), files=1)
    assert answer.files_inspected == (NDA,)
    assert ["limit of 1" in text for text in told(requests[1])] == [False, True, False]
    assert "The limit of 1 file ran out" in answer.text


def test_a_model_that_never_answers_stops_at_the_iteration_limit(engine):
    answer, requests = ask(engine, reads(NDA), iterations=3)
    assert len(requests) == 3
    assert [tool["function"]["name"] for tool in requests[2]["tools"]] == ["answer"]
    assert answer.text.startswith("No model wrote an answer. The limit of 3 iterations ran out")
    assert (answer.citations, answer.error) == ((Citation(NDA),), None)


def test_an_answer_forced_on_the_last_turn_says_so(engine):
    answer, _ = ask(engine, reads(NDA), says("Perhaps."), iterations=2)
    assert "2 iterations ran out, so the answer may be incomplete" in answer.text


def test_a_model_may_recover_from_its_mistakes(engine):
    premature = calls(("read_file", {"path": NDA}), ("answer", {"answer": "Too soon."}))
    script = calls(("grep", "{oops")), says(""), premature, says(""), says("Five years.")
    answer, requests = ask(engine, *script)
    assert (answer.prose, answer.error) == ("Five years.", None)
    assert told(requests[1]) == ["Error: the arguments of grep are not a JSON object"]


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        (HANG, "timed out"),
        (Http(429), "is rate limiting (HTTP 429)"),
        (says(None), "3 times running: empty replies"),
        (calls(("grep", "{oops")), "malformed tool calls (the arguments of grep are not"),
        (calls(("shell", {"command": "ls"})), "has no tool 'shell'"),
        (calls(("read_file", {"path": 5})), "path must be of type string"),
        (calls(("answer", {"answer": " "})), "malformed tool calls"),
    ],
)
def test_a_failure_is_named_and_what_was_inspected_is_kept(engine, monkeypatch, fault, problem):
    monkeypatch.setattr(chat, "RETRY_SECONDS", (0,))
    answer, _ = ask(engine, reads(NDA), fault, timeout=2 if fault is HANG else 30)
    assert answer.error.kind is ErrorKind.MODEL
    assert problem in answer.text
    assert (answer.model, answer.files_inspected) == (None, (NDA,))
    assert answer.citations == (Citation(NDA),)


def test_a_cancel_keeps_what_was_inspected(engine):
    cancel = CancelToken()
    answer, _ = ask(
        engine, reads(NDA, LEASE), cancel=cancel, on_step=lambda step: step.turn and cancel.cancel()
    )
    assert "cancelled" in answer.text
    assert (answer.files_inspected, answer.error) == ((NDA,), None)


def test_the_investigation_is_a_session_with_what_the_model_was_told(engine):
    answer, requests = ask(engine, reads(NDA), says("Five years."))
    session = load(answer.session)
    assert (session.title, session.model, session.prefix) == (QUESTION, "tiny", "legal")
    assert [call.text for call in session.calls[1:]] == told(requests[1])
    assert session.timeline[-1].text.startswith("Five years.")


def test_a_session_that_cannot_be_saved_costs_only_a_note(engine):
    data_folder().parent.mkdir(parents=True)
    data_folder().write_text("in the way")
    answer, _ = ask(engine, reads(NDA), says("Five years."))
    assert (answer.prose, answer.session) == ("Five years.", None)
    assert answer.text.count("The session is not being saved") == 1


def test_with_no_provider_the_best_passages_are_cited(engine):
    answer = investigate(engine, QUESTION, None, Limits(files=2), CancelToken(), lambda _: None)
    assert answer.text.startswith("No model wrote an answer. These are the passages")
    assert {citation.path for citation in answer.citations} == {LEASE, SUPPLY}
    assert all("assignment" in citation.excerpt for citation in answer.citations)
    assert set(answer.files_inspected) == {LEASE, SUPPLY}
    assert "could not be searched: 1 encrypted, 1 no-text" in answer.text


def test_bad_limits_and_an_empty_question_are_refused(engine):
    with pytest.raises(GrepglassError, match="max files must be from 1 to 200"):
        Limits(files=201)
    with pytest.raises(GrepglassError, match="the question is empty"):
        investigate(engine, " ", None, Limits(), CancelToken(), lambda _: None)


TEXTS = {"a.txt": "red fox\nblue hen\n", "b.txt": "red hen\n", "c/d.txt": "green\tfox"}
PATHS = st.sampled_from([*TEXTS, "./a.txt", "c", "d.txt", "../a.txt", ""])
QUOTES = st.lists(st.sampled_from(["red", "fox", "blue", "hen", "1\t"]), max_size=3).map(" ".join)
MOVES = st.one_of(
    st.lists(PATHS, min_size=1, max_size=3).map(lambda paths: reads(*paths)),
    st.just(calls(("grep", {"pattern": "fox"}))),
    st.just(says("")),
)


@settings(max_examples=25)
@given(st.lists(MOVES, max_size=3), st.lists(st.tuples(PATHS, QUOTES)), st.integers(1, 3))
def test_a_lying_model_cannot_break_the_grounding(tree, moves, claims, max_files):
    steps = []
    with Engine(tree(TEXTS)) as engine:
        answer, _ = ask(
            engine, *moves, answers("So.", *claims), files=max_files, on_step=steps.append
        )
    shown = [(s.reply.call.tool, row) for s in steps if s.reply for row in s.reply.rows if row.line]
    assert set(answer.files_inspected) == {row.path for tool, row in shown if tool == "read_file"}
    assert len(answer.files_inspected) <= max_files
    assert bool(answer.citations) == bool(shown)
    for citation in answer.citations:
        assert citation.path in answer.files_inspected
        assert (citation.excerpt or "") in TEXTS[citation.path]


@pytest.mark.parametrize(
    ("question", "cited"),
    [("how do volcanoes erupt?", 0), ("which volcano erupted five times in Iceland?", 1)],
)
def test_an_unanswerable_question_is_called_weak_and_cites_one_file_at_most(
    engine, question, cited
):
    answer = investigate(engine, question, None, Limits(), CancelToken(), lambda _: None)
    assert (answer.is_weak, len(answer.citations)) == (True, cited)
    assert "Even the best match is weak" in answer.text
