"""An OpenAI-compatible server on loopback that plays a script."""

import copy
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from grepglass.search.ask.provider import Endpoint
from grepglass.search.settings import settings_file

HANG = object()


@dataclass(frozen=True)
class Http:
    """A reply that is not a chat completion."""

    status: int
    body: str = ""
    headers: dict = field(default_factory=dict)


def says(text, finish_reason="stop"):
    return {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}


def calls(*requests):
    """A message with a tool call for each `(name, arguments)`. Text arguments go as they are."""
    functions = [
        {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)}
        for name, args in requests
    ]
    tool_calls = [
        {"id": f"c{n}", "type": "function", "function": f} for n, f in enumerate(functions)
    ]
    return {"message": {"role": "assistant", "content": None, "tool_calls": tool_calls}}


def reads(*paths):
    return calls(*(("read_file", {"path": path}) for path in paths))


def answers(text, *citations):
    cited = [{"path": path, "excerpt": excerpt} for path, excerpt in citations]
    return calls(("answer", {"answer": text, "citations": cited}))


def bad_request(message, status=400):
    return Http(status, json.dumps({"error": {"message": message}}))


class ChatProvider:
    """The rules that every Chat Completions server has. `strict_providers` adds to them."""

    def refusal(self, path, request):
        if path != "/v1/chat/completions":
            return bad_request("Not found", 404)
        unanswered = []
        for message in [*request["messages"], {"role": "end"}]:
            if message["role"] == "tool" and message["tool_call_id"] in unanswered:
                unanswered.remove(message["tool_call_id"])
            elif message["role"] == "tool" or unanswered:
                return bad_request("Each tool call must be followed by its tool message.")
            else:
                unanswered = [call["id"] for call in message.get("tool_calls", ())]
        return None

    def reply(self, choice, request):
        return {"choices": [choice]}


class ModelServer(ThreadingHTTPServer):
    """Gives the script's replies in turn, then its last for ever. Keeps what it was sent."""

    def __init__(self, script, provider):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.provider = provider
        self.turns_played = 0
        self.requests = []
        self.headers = []
        self.hanging = threading.Event()
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def endpoint(self, **changes):
        fields = {"provider": "local", "base_url": self.url, "model": "tiny", "timeout": 30}
        return Endpoint(**fields | changes)

    def set_up_as_provider(self):
        settings_file().parent.mkdir(parents=True, exist_ok=True)
        settings_file().write_text(f'[providers.local]\nbase_url = "{self.url}"\nmodel = "tiny"\n')


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append(request)
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        if not (reply := server.provider.refusal(self.path, request)):
            server.turns_played += 1
            reply = server.script[min(server.turns_played, len(server.script)) - 1]
        if reply is HANG:
            server.hanging.set()
            server.closing.wait()
            return
        if not isinstance(reply, Http):
            reply = Http(200, json.dumps(server.provider.reply(copy.deepcopy(reply), request)))
        self.send_response(reply.status)
        for name, value in ({"content-type": "application/json"} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def model_server(*script, provider=None):
    with ModelServer(script, provider or ChatProvider()) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
