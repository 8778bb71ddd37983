"""Whole investigations, over HTTP, against stand-ins that are as strict as the real providers."""

import json

import pytest

from grepglass.search import CancelToken, Engine, ErrorKind
from grepglass.search.ask.answer import Citation, Limits
from grepglass.search.ask.investigation import investigate

from support import strict_providers as strict
from support.bundles import pdf_bytes, write_zip
from support.model_server import answers, calls, model_server, reads, says
from support.trees import numbered

QUESTION = "when is the rent due?"
FILES = {
    "lease.txt": "Rent is due monthly.\n",
    **{f"ledger{n}.txt": numbered("entry {} of the rent ledger", 3000) for n in range(8)},
}
ANSWER = answers("Monthly.", ("lease.txt", "due monthly"))
CITED = (Citation("lease.txt", "due monthly", 1),)
LONG_READS = [reads(f"ledger{n}.txt") for n in range(8)]


@pytest.fixture
def ask(tree):
    def ask(provider, *script, root=None, question=QUESTION, **settings):
        with Engine(root or tree(FILES)) as engine, model_server(*script, provider=provider) as s:
            endpoint = s.endpoint(**settings)
            answer = investigate(engine, question, endpoint, Limits(), CancelToken(), lambda _: 0)
        return answer, s.requests

    return ask


def last_message(request):
    return request["messages"][-1]["content"]


@pytest.mark.parametrize("provider", [strict.Gemini, strict.DeepSeek, strict.Gateway])
def test_an_assistants_turn_goes_back_whole(ask, provider):
    script = calls(("grep", "{oops")), reads("lease.txt", "ledger0.txt"), ANSWER
    answer, _ = ask(provider(), *script)
    assert (answer.error, answer.citations) == (None, CITED)


@pytest.mark.parametrize("reasons", [True, False])
def test_the_responses_api_carries_an_investigation_and_stores_nothing(ask, reasons):
    script = reads("lease.txt", "ledger0.txt"), says(""), calls(("grep", "{oops")), ANSWER
    answer, requests = ask(strict.OpenAi(reasons), *script, api="responses", reasoning_effort="low")
    assert (answer.error, answer.citations) == (None, CITED)
    assert len(requests) == (4 if reasons else 5)
    assert (requests[-1]["store"], requests[-1]["reasoning"]) == (False, {"effort": "low"})


def test_an_incomplete_response_is_called_cut_short(ask):
    answer, _ = ask(strict.OpenAi(), says("Month", "length"), api="responses")
    assert answer.prose == "Month"
    assert "cut the answer short" in answer.text


def test_a_server_that_needs_the_responses_api_gets_the_setting_named(ask):
    answer, _ = ask(strict.OpenAi(), ANSWER)
    assert 'needs api = "responses" in its settings' in answer.error.message


def test_the_servers_token_counts_correct_our_estimate(ask):
    ollama = strict.Ollama(bytes_per_token=2)
    answer, _ = ask(ollama, *LONG_READS, reads("lease.txt"), ANSWER, context_tokens=4096)
    assert (answer.citations, ollama.has_dropped_messages) == (CITED, False)


def test_a_small_context_is_never_overrun_and_old_replies_shrink_first(ask):
    ollama = strict.Ollama()
    answer, requests = ask(ollama, *LONG_READS, reads("lease.txt"), ANSWER, context_tokens=4096)
    assert (answer.citations, ollama.has_dropped_messages) == (CITED, False)
    assert "shortened to fit the model's context" in answer.text
    assert all(QUESTION in request["messages"][1]["content"] for request in requests)
    assert all("Continue with page=2" in last_message(request) for request in requests[1:9])


def test_calls_that_one_turn_has_no_room_for_are_refused_rather_than_cut(ask):
    many = reads(*(f"ledger{n}.txt" for n in range(4)))
    answer, requests = ask(strict.Ollama(), many, says("Unknown."), context_tokens=4096)
    assert "no room for this reply" in last_message(requests[1])
    assert 1 <= len(answer.files_inspected) < 4


@pytest.mark.parametrize(
    "message",
    [
        "request exceeds the available context size ({size} tokens), try increasing it",
        "Your input exceeds the context window of this model.",
    ],
)
def test_after_an_overflow_the_history_is_trimmed_and_the_investigation_goes_on(ask, message):
    provider = strict.SmallContext(4096, message)
    answer, requests = ask(provider, *LONG_READS[:3], reads("lease.txt"), ANSWER)
    assert (answer.error, answer.citations) == (None, CITED)
    assert all(QUESTION in request["messages"][1]["content"] for request in requests)


def test_a_question_that_cannot_fit_is_an_error_and_is_never_cut(ask):
    answer, requests = ask(strict.Ollama(), ANSWER, question="why? " * 4000, context_tokens=4096)
    assert (answer.error.kind, requests) == (ErrorKind.LIMIT, [])
    assert "context_tokens" in answer.error.message


def test_a_server_that_always_overflows_ends_the_investigation(ask):
    answer, _ = ask(strict.SmallContext(10, "prompt is too long"), ANSWER)
    assert "do not fit in the model's context" in answer.error.message


READ_AS_JSON = json.dumps({"name": "read_file", "arguments": {"path": "lease.txt"}})


@pytest.mark.parametrize(
    "text",
    [
        READ_AS_JSON,
        f"I will read it.\n<tool_call>\n{READ_AS_JSON}\n</tool_call>",
        f"```json\n{READ_AS_JSON.replace('arguments', 'parameters')}\n```",
        f"[TOOL_CALLS][{READ_AS_JSON}]",
    ],
)
def test_a_call_written_as_json_is_run(ask, text):
    answer, requests = ask(None, says(text), ANSWER)
    assert answer.citations == CITED
    assert "Rent is due monthly." in last_message(requests[1])


@pytest.mark.parametrize(
    "text",
    [
        'read_file(path="lease.txt")',
        "<function=read_file>\n<parameter=path>lease.txt</parameter>\n</function>",
        '{"name": "read_file", "arguments": {"path": ',
    ],
)
def test_a_call_written_in_another_form_is_not_an_answer(ask, text):
    answer, requests = ask(None, says(text))
    assert answer.prose == ""
    assert "tool calls written as text" in answer.error.message
    assert "written as text, so it did not run" in last_message(requests[1])


def test_an_answer_may_quote_a_call(ask):
    text = f"The agent sent {READ_AS_JSON} and then stopped."
    assert ask(None, says(text))[0].prose == text


@pytest.mark.parametrize(
    ("tool", "args", "expected"),
    [
        (
            "grep",
            {"pattern": "due", "path": "", "glob": "", "files": [], "limit": 0},
            "lease.txt:1",
        ),
        ("grep", {"pattern": "DUE", "ignore_case": "true", "context": "0"}, "lease.txt:1"),
        ("find", {"pattern": "lease", "type": "", "size": None, "newer": ""}, "lease.txt"),
        ("read_file", {"path": "lease.txt", "page": 0, "offset": 0, "limit": 0}, "1\tRent"),
        ("read_file", {"path": "ledger0.txt", "page": 1, "offset": 7, "limit": 1}, "lines 7-7"),
        ("read_file", {"path": "ledger0.txt", "page": 2, "offset": 1, "limit": 9}, "page 2 of"),
    ],
)
def test_padded_arguments_are_accepted(ask, tool, args, expected):
    _, requests = ask(None, calls((tool, args)), says("Monthly."))
    assert expected in last_message(requests[1])
    assert not last_message(requests[1]).startswith("Error")


def test_an_ignore_file_in_a_bundle_hides_no_document(ask, tmp_path):
    files = {".ignore": "*.pdf\n", ".gitignore": "*.txt\n", ".git/HEAD": "", "lease.txt": "rent"}
    bundle = write_zip(tmp_path / "bundle.zip", files | {"deed.pdf": pdf_bytes(["ground rent"])})
    searches = calls(("grep", {"pattern": "rent"})), calls(("file_search", {"query": "ground"}))
    _, requests = ask(None, *searches, says("Yearly."), root=bundle)
    listing, by_grep, by_search = map(last_message, requests)
    assert "deed.pdf" in listing
    assert by_grep.startswith("lease.txt:1")
    assert by_search.startswith("deed.pdf:1")


@pytest.mark.ripgrep
def test_a_folders_ignore_file_still_keeps_its_files_from_the_provider(ask, tree):
    _, requests = ask(None, says("Unknown."), root=tree({".ignore": "pay*\n", "payroll.txt": ""}))
    assert "payroll.txt" not in json.dumps(requests)
