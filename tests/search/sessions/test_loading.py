import os

import pytest

from grepglass.search.errors import GrepglassError
from grepglass.search.sessions import open_audit, review_of
from grepglass.search.sessions.loading import load_summary, resolve_sessions
from grepglass.search.sessions.unknown_tools import unknown_tools_sentence

from support.logs import (
    PI_TRANSCRIPT,
    START,
    lines,
    load,
    pi_call,
    pi_entry,
    pi_header,
    pi_log,
    transcript,
    write,
)


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    return tmp_path / "shop"


@pytest.fixture
def logs(home, shop):
    folder = home / ".pi/agent/sessions/x"
    for second, (name, cwd) in enumerate([("ab", shop), ("abc1", shop), ("abd2", "/other")]):
        os.utime(write(folder / f"{name}.jsonl", pi_log(name, str(cwd), second)), (START, START))
    return folder


@pytest.mark.parametrize(("name", "found"), [("ab", "ab"), ("abc", "abc1"), ("abd2", "abd2")])
def test_an_id_or_its_start_names_a_session(logs, name, found):
    assert load(name).id == found


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a", r"3 sessions have an id that starts with a:\n  abd2  pi  Where"),
        ("zz", "no session has the id zz under ~, and no file has that name"),
        ("no/such.jsonl", "no/such.jsonl: no such file"),
        ("", "name a session"),
        ("a\0b", "name a session"),
    ],
)
def test_a_name_that_fits_none_or_many_says_so(logs, name, message):
    with pytest.raises(GrepglassError, match=message):
        load(name)


def test_last_is_the_projects_newest(logs, shop, monkeypatch):
    monkeypatch.chdir(shop)
    assert load("last").id == "abc1"


def test_last_is_an_older_session_once_that_is_resumed(logs, shop):
    os.utime(logs / "ab.jsonl", (START + 60, START + 60))
    assert load("last", project=shop).id == "ab"


def test_last_in_a_subfolder_falls_back_on_the_repository(logs, shop):
    assert load("last", project=shop / "api").id == "abc1"


def test_last_never_means_another_projects_session(logs, tmp_path):
    with pytest.raises(GrepglassError, match=r"(?s)no agent session ran in .*blog.*abd2"):
        load("last", project=tmp_path / "blog")


def test_one_of_the_sessions_at_a_path_can_be_picked(logs):
    assert len(resolve_sessions(str(logs))) == 3
    assert (load(f"{logs}#abc").id, load(f"{logs}#last").id) == ("abc1", "abd2")


def test_a_log_that_lost_its_header_is_named_after_its_file(tmp_path):
    session = load(write(tmp_path / "piece.jsonl", pi_log()[1:]))
    assert (session.id, session.cwd, transcript(session)) == ("piece", None, PI_TRANSCRIPT)


def test_a_running_session_can_be_followed_until_its_log_is_gone(logs):
    session = load("ab")
    assert not session.has_changed()
    with session.path.open("a") as log:
        log.write(lines([pi_entry("user", "Thanks")]))
    assert session.has_changed()
    session = load_summary(session)
    assert (transcript(session)[-1], session.has_changed()) == ("user: Thanks", False)
    session.path.unlink()
    assert session.has_changed()
    with pytest.raises(GrepglassError, match="no such file"):
        load_summary(session)


def test_tools_that_the_profile_lacks_are_named_with_what_to_do(tmp_path):
    calls = [*pi_call("c2", "lookup", {}, "a"), *pi_call("c3", "lookup", {}, "b")]
    sentence = unknown_tools_sentence(load(write(tmp_path / "a.jsonl", pi_log() + calls)))
    assert "unchecked: lookup (2). " in sentence
    assert "--profile" in sentence
    assert unknown_tools_sentence(load(write(tmp_path / "b.jsonl", pi_log()))) == ""


def test_a_review_of_only_unknown_tools_opens_by_naming_them(tmp_path):
    log = write(tmp_path / "a.jsonl", [pi_header(), *pi_call("c", "lookup", {}, "a")])
    with open_audit(log, replay=False) as audit:
        first, second, _ = review_of(audit).sentences
    assert (first, "lookup (1)" in second) == (
        "It made no search or read that grepglass knows.",
        True,
    )
