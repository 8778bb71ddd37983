"""When the system or a program fails, the reply says so and invents no count."""

import errno
import os
import tempfile

from grepglass.search import Engine
from grepglass.search.backends import python

from support.backends import places


def test_a_pattern_that_runs_away_in_a_hidden_file_leaves_the_counts_unknown(tree, monkeypatch):
    monkeypatch.setattr(python, "SECONDS_A_BLOCK", 1)
    root = tree({"a": "aa\n", ".b": "a" * 50 + "!\n"})
    reply = Engine(root, backend="python").grep("(a+)+$")
    assert (places(reply.rows), reply.total, reply.hidden) == (["a:1"], None, None)
    assert "could not be counted: the pattern ran away" in reply.error.message
    assert reply.error.message in reply.text


def test_a_full_disk_is_named(tree, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    root = tree({"wide": "x\n".encode("utf-16")})
    monkeypatch.setattr(tempfile, "mkdtemp", full)
    reply = Engine(root, backend="grep").grep("x")
    assert "no space left on device" in reply.error.message
    assert reply.total is None


def test_the_python_backend_refuses_a_line_over_the_limit(tree, monkeypatch):
    monkeypatch.setattr(python, "MAX_RECORD_BYTES", 1000)
    reply = Engine(tree({"a": "x" * 2000}), backend="python").grep("x")
    assert (reply.error.kind, reply.hidden) == ("limit", {"error": 1})
    assert reply.error.message.startswith("a matching line is over the limit")
