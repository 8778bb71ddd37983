"""The plain commands, run as the real program."""

import json
import os
import subprocess
import sys
import sysconfig

import pytest

from support.trees import numbered

GREPGLASS = os.path.join(sysconfig.get_path("scripts"), "grepglass")
FILES = {
    ".gitignore": "out/\n",
    "a.py": "hit \x1b[31m[red]\n",
    "many.txt": numbered("row {}", 20_000),
    "out/b.py": "hit\n",
}


@pytest.fixture
def run(tree):
    root = tree(FILES, git=True)

    def run(*words, stdin=b""):
        done = subprocess.run([GREPGLASS, *words], cwd=root, input=stdin, capture_output=True)
        assert b"Traceback" not in done.stderr
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    run.root = root
    return run


@pytest.mark.parametrize(
    ("words", "status", "printed"),
    [
        (["grep", "hit"], 0, "1 ignored by .gitignore:1 out/"),
        (["grep", "hit", "--show-hidden"], 0, "out/b.py:1:hit"),
        (["grep", "HIT"], 1, "0 matches; 1 if case is ignored"),
        (["grep", "hit("], 2, "grepglass: "),
        (["grep", "hit", "../x"], 2, "outside the allowed roots"),
        (["grep", "hit", "--profile", "nope"], 2, "there is no profile 'nope'"),
        (["grep", "row", "--profile", "hermes"], 0, "says 50, there are 20,000"),
        (["grep", "hit", "-C1", "--profile", "opencode"], 2, "has no argument for context"),
        (["find", "*.py"], 0, "a.py  "),
        (["find", "*.rs"], 1, "0 files"),
        (["read", "many.txt", "--page", "2"], 0, "page 2 of 4"),
        (["read", "nope"], 2, "nope: no such file"),
        (["why", "out/b.py:1", "hit", "--backend", "python"], 1, '"path": "out"'),
        (["why", "a.py:1", "hit"], 0, "The agent saw a.py:1."),
        (["why", "a.py:1"], 2, "give the call as one of"),
        (["compare", "row", "--profile", "default,pi"], 0, "CAPPED 100 of 20,000"),
        (["profiles"], 0, "from source only"),
        (["doctor"], 0, "Landlock is o"),
        (["completion", "bash"], 0, "_GREPGLASS_COMPLETE"),
        (["--help"], 0, "audit"),
        (["gerp", "hit"], 2, "did you mean `grepglass grep`"),
        (["--version"], 0, "grepglass 0."),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_output_and_exit_status(run, words, status, printed):
    code, out, err = run(*words)
    assert (code, printed in out + err) == (status, True), out + err


def test_control_characters_never_reach_the_terminal(run):
    assert "hit ␛[31m[red]" in run("grep", "hit")[1]
    assert json.loads(run("grep", "hit", "--json")[1])["results"][0]["text"] == "hit \x1b[31m[red]"


def test_call_answers_every_line_however_malformed(run):
    lines = [
        b'\xef\xbb\xbf{"tool": "grep", "args": {"pattern": "row"}, "why": "many.txt:101"}\r',
        b"not json",
        b"[]",
        b"\xff\xfe\xfa",
        b"[" * 100_000,
        b'{"args": {}}',
        b'{"tool": "grep", "args": 3}',
        b'{"tool": "nope"}',
        b"",
        b'{"name": "find", "arguments": "{\\"pattern\\": \\"a.py\\"}"}',
    ]
    code, out, _ = run("call", stdin=b"\n".join(lines))
    first, *bad, last = map(json.loads, out.splitlines())
    assert code == 0
    assert [reply["error"]["kind"] for reply in bad] == ["bad-call"] * 6 + ["unknown-tool"]
    assert all(reply["total"] is None and reply["hidden"] is None for reply in bad)
    assert last["results"][0]["path"] == "a.py"
    contract = {
        "error": None,
        "capped": True,
        "shown": 100,
        "total": 20_000,
        "total_is_exact": True,
        "unit": "line",
        "hidden": {"cap": 19_900},
        "skipped": {},
        "flags": [],
        "spill": None,
    }
    assert {name: first[name] for name in contract} == contract
    assert (first["why"]["seen"], first["why"]["cause"]) == (False, "cap")
    assert first["why"]["remedy"] == {"tool": "grep", "args": {"pattern": "row", "offset": 100}}


def test_a_closed_pipe_ends_the_command_silently(run):
    argv = [GREPGLASS, "grep", "row", "--show-hidden"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(argv, cwd=run.root, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_the_shell_completes_commands_and_profiles(run, monkeypatch):
    monkeypatch.setenv("_GREPGLASS_COMPLETE", "bash_complete")
    for words, offered in (
        ("grepglass comp", "compare"),
        ("grepglass grep --profile ki", "kimi-code"),
    ):
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        assert f"plain,{offered}" in run()[1]


@pytest.mark.parametrize(
    "words",
    [["grep", "hit"], ["find"], ["read", "a.py"], ["why", "a.py", "x"], ["profiles"], ["--help"]],
    ids=" ".join,
)
def test_plain_commands_load_nothing_heavy(run, words):
    argv = [sys.executable, "-X", "importtime", GREPGLASS, *words]
    report = subprocess.run(argv, cwd=run.root, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"textual", "rich", "fastembed", "openai", "mcp"})


def test_doctor_needs_no_program_on_the_path(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, out, _ = run("doctor")
    assert (status, "Python re (in use)" in out, "install ripgrep" in out) == (0, True, True)


@pytest.mark.parametrize(
    ("profile", "tool", "first", "then", "cause"),
    [
        ("openhands", "terminal", "cd out", "grep -rn hit .", "outside-path"),
        ("hermes", "read_file", "a.py", "a.py", "excluded"),
    ],
)
def test_why_knows_what_earlier_calls_left_behind(run, profile, tool, first, then, cause):
    name = "command" if tool == "terminal" else "path"
    calls = [{"tool": tool, "args": {name: value}, "why": "a.py:1"} for value in (first, then)]
    _, out, _ = run("call", "--profile", profile, stdin="\n".join(map(json.dumps, calls)).encode())
    why = json.loads(out.splitlines()[1])["why"]
    assert (why["cause"], bool(why["remedy"])) == (cause, True)
