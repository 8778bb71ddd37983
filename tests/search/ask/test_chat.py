import threading

import pytest

from grepglass.search.ask import chat
from grepglass.search.ask.messages import ApiRequest, MessageToModel
from grepglass.search.ask.provider import Endpoint
from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.errors import GrepglassError

from support.model_server import HANG, Http, calls, model_server, says


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(chat, "RETRY_SECONDS", (0, 0))


def complete(endpoint, cancel=None, remark=lambda _: None, question="hello"):
    request = ApiRequest("Be brief.", (MessageToModel(question),), ())
    return chat.ModelClient(endpoint, cancel or CancelToken()).complete(request, remark)


def failure(endpoint):
    with pytest.raises(GrepglassError) as caught:
        complete(endpoint)
    return caught.value.message


def test_the_model_effort_and_key_are_sent():
    with model_server(says("<think>hm</think> hi")) as server:
        message = complete(server.endpoint(reasoning_effort="xhigh", key="secret"))
    assert message.text == "hi"
    assert server.requests[0]["model"] == "tiny"
    assert server.requests[0]["reasoning_effort"] == "xhigh"
    assert server.headers[0]["authorization"] == "Bearer secret"


def test_variables_that_the_user_did_not_name_are_not_used(monkeypatch):
    with model_server(says("hi")) as server, model_server(says("wrong")) as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "private")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private\nAuthorization: private")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("HTTP_PROXY", other.url)
        monkeypatch.setenv("no_proxy", "")
        assert complete(server.endpoint()).text == "hi"
    assert "private" not in str(server.headers)
    assert "authorization" not in server.headers[0]
    assert "reasoning_effort" not in server.requests[0]


def test_a_proxy_setting_that_cannot_work_is_named(monkeypatch):
    monkeypatch.setattr(Endpoint, "is_loopback", False)
    with model_server(says("hi")) as server:
        monkeypatch.setenv("all_proxy", server.url.replace("http", "gopher"))
        monkeypatch.setenv("no_proxy", "")
        assert "with these proxy or certificate variables" in failure(server.endpoint())


def test_a_redirect_is_not_followed():
    with model_server(says("wrong")) as other:
        with model_server(Http(307, headers={"location": other.url})) as server:
            assert "HTTP 307" in failure(server.endpoint())
        assert other.requests == []


def test_a_name_that_is_not_utf8_can_be_sent():
    with model_server(says("hi")) as server:
        complete(server.endpoint(), question="caf\udce9.txt")
    assert server.requests[0]["messages"][1]["content"] == "caf?.txt"


def test_broken_arguments_are_marked_and_kept_out_of_the_history():
    with model_server(calls(("grep", '{"pattern": '), ("grep", "[1]"), ("find", ""))) as server:
        message = complete(server.endpoint())
    assert [request.args for request in message.requests] == [None, None, {}]
    assert {c["function"]["arguments"] for c in message.items[0]["tool_calls"]} == {"{}"}


def test_a_busy_server_is_tried_again_aloud():
    remarks = []
    with model_server(Http(429, headers={"retry-after": "0"}), says("hi")) as server:
        assert complete(server.endpoint(), remark=remarks.append).text == "hi"
    assert remarks == ["local answered HTTP 429; trying again in 0 s"]


@pytest.mark.parametrize(
    ("reply", "problem", "tries"),
    [
        (Http(429, '{"error": {"message": "Slow down"}}'), "limiting (HTTP 429): Slow down", 3),
        (Http(429, headers={"retry-after": "3600"}), "is rate limiting (HTTP 429)", 1),
        (Http(401, '{"error": "bad key secret"}'), "refused the key (HTTP 401): bad key <key>", 1),
        (Http(500, "oops"), "failed (HTTP 500): oops", 3),
        (Http(529, '{"error": {"message": "Overloaded"}}'), "(HTTP 529): Overloaded", 3),
        (Http(429, "prompt is too long for your rate"), "too long for your rate", 3),
        (Http(400, '[{"error": {"message": "No such field"}}]'), "(HTTP 400): No such field", 1),
        (Http(200, "<html>"), "sent no chat completion: <html>", 1),
        (Http(200, '{"choices": []}'), 'sent no chat completion: {"choices": []}', 1),
        (Http(200), "sent no chat completion", 1),
    ],
)
def test_a_failure_names_the_provider_and_the_cause(reply, problem, tries):
    with model_server(reply) as server:
        message = failure(server.endpoint(key="secret"))
    assert message.startswith("local at 127.0.0.1:")
    assert message.endswith(problem)
    assert len(server.requests) == tries


def test_a_silent_server_times_out():
    with model_server(HANG) as server:
        assert failure(server.endpoint(timeout=0.2)).endswith("timed out: no reply in 0.2 s")


def test_a_server_that_has_gone_is_named():
    with model_server() as server:
        endpoint = server.endpoint()
    assert "could not be reached" in failure(endpoint)


def test_cancelling_ends_the_wait_for_a_reply():
    cancel = CancelToken()
    with model_server(HANG) as server:
        threading.Thread(target=lambda: (server.hanging.wait(), cancel.cancel())).start()
        with pytest.raises(Cancelled):
            complete(server.endpoint(), cancel)


@pytest.mark.parametrize(
    ("status", "message", "size"),
    [
        (400, "This model's maximum context length is 8192 tokens. However, you requested", 8192),
        (400, "request (7000 tokens) exceeds the available context size (4096 tokens)", 4096),
        (400, "Your input exceeds the context window of this model.", None),
        (400, "prompt is too long: 213462 tokens > 200000 maximum", None),
        (400, "The input token count (9) exceeds the maximum number of tokens allowed (8).", None),
        (400, "Please reduce the length of the messages or completion.", None),
        (500, "the input length exceeds the context length", None),
        (413, "", None),
    ],
)
def test_each_servers_wording_of_an_overflow_is_known(status, message, size):
    with (
        model_server(Http(status, message)) as server,
        pytest.raises(chat.ContextOverflow) as error,
    ):
        complete(server.endpoint())
    assert (error.value.context_tokens, len(server.requests)) == (size, 1)
