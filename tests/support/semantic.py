"""A small project to rank, and ways to look at its index."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from grepglass.search.cancel import CancelToken
from grepglass.search.scope.roots import Roots
from grepglass.search.semantic.index import SemanticIndex

SHOP = {
    "shop/auth.py": '"""Passwords and logins."""\n\n\ndef check_password(user):\n    return True\n',
    "shop/billing.py": '"""Invoices and refunds."""\n\n\ndef charge_card(invoice):\n    pass\n',
    "shop/weather.py": '"""Rain and snow forecasts."""\n\n\ndef forecast(city):\n    pass\n',
}


def index_of(root):
    return SemanticIndex(Roots([root]))


def built(root, **options):
    index = index_of(root)
    index.build(CancelToken(), **options)
    return index


def search(index, query, **options):
    return index.search(query, CancelToken(), limit=10, **options)


def rows(index, query, **options):
    results = search(index, query, **options)
    return [results.row(path) for path in results.paths]


def ranked(index, query, **options):
    return [row.path for row in rows(index, query, **options)]


def work_done(index, **options):
    """Build, and give how much each stage had to do."""
    statuses = []
    index.build(CancelToken(), statuses.append, **options)
    return {status.stage.value: status.total for status in statuses if status.building}


@contextmanager
def failing_hub(monkeypatch, folder, on_request=lambda: None):
    """No model is on the machine, and the hub, a local one, refuses every request."""

    class Refuser(BaseHTTPRequestHandler):
        def do_GET(self):
            on_request()
            self.send_error(403)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Refuser) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("FASTEMBED_CACHE_PATH", str(folder))
        try:
            yield
        finally:
            server.shutdown()
