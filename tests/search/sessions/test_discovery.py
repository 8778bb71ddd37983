import json
import os
import time
import zipfile

import pytest
from hypothesis import given, strategies as st

from grepglass.search.errors import GrepglassError
from grepglass.search.logs import records
from grepglass.search.logs.store import MAGIC
from grepglass.search.sessions.discovery import SessionFinder, find_sessions, sessions_at
from grepglass.search.sessions.loading import load_summary

from support import claude_logs as claude
from support.logs import (
    PI_TRANSCRIPT,
    lines,
    load,
    pi_log,
    transcript,
    write,
    write_store,
    zip_folder,
)

PI = ".pi/agent/sessions/x"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["type", "text"]), inner),
    max_leaves=4,
)


def ids(summaries):
    return [summary.id for summary in summaries]


def test_sessions_are_newest_first_with_the_projects_on_top(home, tmp_path):
    folders = {"old": tmp_path / "shop", "inner": tmp_path / "shop/api", "new": tmp_path / "shop2"}
    for second, (name, cwd) in enumerate(folders.items()):
        write(home / PI / f"{name}.jsonl", pi_log(name, str(cwd), second))
    assert ids(find_sessions(home)) == ["new", "inner", "old"]
    assert ids(find_sessions(home, tmp_path / "shop")) == ["inner", "old", "new"]


def test_a_given_home_turns_off_the_variables_that_move_logs(home, tmp_path, monkeypatch):
    write(home / PI / "a.jsonl", pi_log("at-home"))
    write(tmp_path / "sessions/x/a.jsonl", pi_log("moved"))
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path))
    assert (ids(find_sessions()), ids(find_sessions(home))) == (["moved"], ["at-home"])


def test_listing_parses_only_the_head_of_a_log(home, monkeypatch):
    write(home / PI / "a.jsonl", pi_log() * 500)
    parsed = []
    monkeypatch.setattr(records, "_parse_strict", lambda t: parsed.append(t) or json.loads(t))
    assert [summary.title for summary in find_sessions(home)] == ["Where is the café's total?"]
    assert len(parsed) == 2


def test_one_bad_log_does_not_hide_the_rest(home):
    write(home / PI / "good.jsonl", pi_log())
    write(home / PI / "empty.jsonl", "")
    write(home / PI / "noise.jsonl", bytes(range(256)))
    os.mkfifo(home / PI / "pipe.jsonl")
    write(home / ".hermes/state.db", MAGIC + b"\xff" * 200)
    problems = []
    assert ids(find_sessions(home, problems=problems)) == ["a1"]
    assert len(problems) == 1
    assert "state.db: cannot read" in problems[0]


def test_a_missing_home_is_an_error(tmp_path):
    with pytest.raises(GrepglassError, match="nowhere: no such folder"):
        find_sessions(tmp_path / "nowhere")


def test_a_folder_gives_the_logs_at_any_depth_and_in_zips(tmp_path):
    write(tmp_path / "logs/a/b/deep.txt", pi_log("deep", second=2))
    write(tmp_path / "logs/notes.md", "# Notes")
    write(tmp_path / "logs/torn.zip", b"PK\x03\x04 torn")
    write(tmp_path / "packed/x/log.jsonl", pi_log("packed", second=1))
    zip_folder(tmp_path / "packed", tmp_path / "logs/more.zip")
    (tmp_path / "logs/loop").symlink_to(tmp_path / "logs")
    problems = []
    found = sessions_at(tmp_path / "logs", problems)
    assert ids(found) == ["deep", "packed"]
    assert [transcript(load_summary(summary)) for summary in found] == [PI_TRANSCRIPT] * 2
    assert len(problems) == 1
    assert "torn.zip: a damaged ZIP" in problems[0]


@pytest.mark.parametrize("name", ["../../log.jsonl", "//log.jsonl", "a\\b\\log.jsonl"])
def test_a_members_name_cannot_lead_out_of_its_zip(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "e.zip", "w") as archive:
        archive.writestr(name, lines(pi_log()))
    (summary,) = sessions_at(tmp_path / "e.zip")
    assert ".." not in summary.path.relative_to(tmp_path / "e.zip").parts
    assert transcript(load_summary(summary)) == PI_TRANSCRIPT


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "is empty"),
        ("# Notes\n", "is no session log"),
        ('{"name": "shop"}', "is no session log"),
        ("<!DOCTYPE html><p>", "is no session log"),
        (b"\x89PNG\r\n\x1a\n\x00", "is no session log"),
        ('{\n "info": {"id": "ses_1"},\n "messa', "cut short: its JSON breaks at line 3"),
    ],
)
def test_a_file_that_is_no_log_is_told_what_we_read(tmp_path, body, cause):
    with pytest.raises(GrepglassError, match=f"{cause}.* claude-code, codex, .*qwen-code"):
        sessions_at(write(tmp_path / "file", body))


def test_other_paths_that_hold_no_session_say_why(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    write_store(tmp_path / "other.db", orders=[{"id": 1}])
    causes = {"": "holds no session", "gone": "no such file", "pipe": "not a file"}
    for name, cause in (causes | {"other.db": "is no session log"}).items():
        with pytest.raises(GrepglassError, match=cause):
            sessions_at(tmp_path / name)


@given(index=st.integers(0, 4), key=st.integers(0, 20), value=JSON)
def test_a_wrong_type_costs_at_most_its_record(tmp_path, index, key, value):
    log = pi_log()
    fields = [(part, name) for part in (log[index], log[index].get("message", {})) for name in part]
    part, name = fields[key % len(fields)]
    part[name] = value
    (summary,) = sessions_at(write(tmp_path / "log.jsonl", log))
    assert (
        len(set(PI_TRANSCRIPT) & set(transcript(load_summary(summary)))) >= len(PI_TRANSCRIPT) - 1
    )


def test_a_finder_notices_new_grown_and_removed_logs_and_keeps_the_rest(home):
    folder, finder = home / ".pi/agent/sessions/shop", SessionFinder(home)
    old = write(folder / "a.jsonl", pi_log("old"))
    first = finder.find()
    assert finder.find() is first
    new = write(folder / "b.jsonl", pi_log("new", second=5)[:1])
    assert [(s.id, s.title) for s in finder.find()] == [("new", ""), ("old", first[0].title)]
    write(new, pi_log("new", second=5))
    assert finder.find()[0].title == first[0].title
    assert finder.find()[1] is first[0]
    old.unlink()
    assert [s.id for s in finder.find()] == ["new"]


@pytest.mark.parametrize(
    "folder",
    [
        ".claude-work",
        ".config/claude",
        "Library/Application Support/Claude/local-agent-mode-sessions/a/b/local_c/.claude",
    ],
)
def test_claude_codes_other_folders_are_listed(home, folder):
    write(home / folder / f"projects/shop/{claude.ID}.jsonl", [claude.turn("user", "Go")])
    assert [session.id for session in find_sessions(home)] == [claude.ID]


@pytest.mark.parametrize("separator", ",:")
def test_several_claude_folders_can_be_named(home, tmp_path, monkeypatch, separator):
    folders = [tmp_path / "one", tmp_path / "two"]
    for folder in folders:
        write(folder / "projects/shop/a.jsonl", [claude.turn("user", "Go", sessionId=folder.name)])
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", separator.join(map(str, folders)))
    assert [session.id for session in find_sessions()] == ["one", "two"]


def test_a_session_is_running_while_its_subagent_writes(home):
    project, finder = home / ".claude/projects/shop", SessionFinder(home)
    log = write(project / f"{claude.ID}.jsonl", [claude.turn("user", "Go")])
    os.utime(log, (time.time() - 600,) * 2)
    assert not finder.find()[0].is_running
    own = claude.turn("user", "Look", isSidechain=True, agentId="a1")
    write(project / claude.ID / "subagents/agent-a1.jsonl", [own])
    assert finder.find()[0].is_running
    assert load(log).is_running
