"""seq, sleep, kill and `>&2`."""

import subprocess
from signal import Signals

import pytest

from grepglass.search.errors import ErrorKind

from support.shell import replayed


@pytest.mark.parametrize(
    "line",
    [
        "seq 3",
        "seq 0",
        "seq 2 4 | tail -1",
        "seq 10 -4 1",
        "sleep 0; echo done",
        "echo a >&2; echo b",
        "echo a 1>&2 | wc -l",
        "echo a >&2 2>/dev/null",
        "echo a 2>/dev/null >&2",
        "echo a 2>&1 >&2",
        "echo a >&2 >/dev/null",
        "{ echo a >&2; } 2>&1",
    ],
)
def test_each_stream_gets_what_bash_sends_it(tree, line):
    root = tree({})
    real = subprocess.run(["bash", "-c", line], cwd=root, capture_output=True, text=True)
    _, output = replayed(root, line)
    ours = output.stdout.plain.replace(" ", ""), output.stderr.plain
    assert ours == (real.stdout.replace(" ", ""), real.stderr)


def test_sleeps_add_up_to_the_timeout_without_any_waiting(tree):
    line = "echo a; sleep 1h; echo b; bash -c 'sleep 1h'; echo c"
    _, output = replayed(tree({}), line, timeout=5000)
    assert (output.text.plain, output.stopped.signal) == ("a\nb\n", None)


def test_the_shell_can_end_itself(tree):
    _, output = replayed(tree({}), "echo a; kill $$; echo b", reports_signals=True)
    assert (output.text.plain, output.stopped.signal) == ("a\n", Signals.SIGTERM)


@pytest.mark.parametrize(
    "line", ["kill 1", "kill -HUP $$", "bash -c 'kill $$'", "echo $$", "seq 1.5", "cat a >&2"]
)
def test_any_other_use_is_not_replayed(tree, line):
    reply, _ = replayed(tree({"a": "one\n"}), line, reports_signals=True)
    assert reply.error.kind is ErrorKind.NOT_REPLAYED
