import copy
import os

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from grepglass.search.errors import GrepglassError
from grepglass.search.logs import tails
from grepglass.search.logs.session import Clearing, Compaction, SkipReason
from grepglass.search.sessions.loading import reload_session

from support import claude_logs as claude, codex_logs as codex
from support.logs import PI_TRANSCRIPT, lines, load, outline, pi_call, pi_log, transcript, write

SUBAGENT = {"isSidechain": True, "agentId": "a1"}
READ = claude.call(4, "Read", {"file_path": "café.py"}, "1\tcafé")
COMMAND = {"type": "CommandExecution", "id": "e", "command": ["ls"], "aggregated_output": "a"}
LOGS = {
    "claude-code": lines([claude.turn("user", "Go"), *claude.call(1, "Grep", {}, "a.py")])
    + lines([claude.with_usage(claude.turn("assistant", "Hm.", 2), "m", input_tokens=5)])
    + lines([claude.with_usage(claude.turn("assistant", "So.", 3), "m", input_tokens=9)])
    + '{"type":"user","mess'
    + lines([*reversed(READ), claude.attachment("read_truncation_notice", toolUseID="t4")])
    + "noise\n"
    + lines(claude.call(5, "Agent", {}, "Started", {"agentId": "lost"}))
    + lines(
        [
            claude.system(
                "microcompact_boundary", 6, microcompactMetadata={"compactedToolIds": ["t1"]}
            )
        ]
    )
    + lines(
        [
            claude.system(
                "compact_boundary",
                7,
                compactMetadata={"preservedMessages": {"uuids": ["assistant4"]}},
            )
        ]
    ),
    "codex": lines(
        [
            codex.meta(),
            codex.message("user", "Go"),
            *codex.call("exec_command", {"cmd": "ls"}, "a", call_id="c0"),
            codex.token_count(10, 10),
            *codex.script(["Script completed\nOutput:\n", "a"], COMMAND, COMMAND),
            codex.token_count(20, 30),
            codex.record("event_msg", type="thread_rolled_back", num_turns=1),
            codex.record("compacted", message="We began."),
        ]
    ),
    "pi": lines(pi_log() + pi_call("c2", "edit", {"path": "a", "content": "é"}, "Done")),
}


def append(path, data):
    with path.open("ab") as stream:
        stream.write(data.encode() if isinstance(data, str) else data)


@pytest.mark.parametrize("harness", LOGS)
@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_reading_in_any_pieces_equals_reading_whole(tmp_path, harness, data):
    log = LOGS[harness].encode()
    first_end = log.index(b"\n") + 1
    line_ends = [place + 1 for place in range(first_end, len(log)) if log[place] == ord("\n")]
    anywhere = st.integers(first_end, len(log))
    near_an_end = st.builds(int.__sub__, st.sampled_from(line_ends), st.integers(0, 2))
    cuts = sorted({*data.draw(st.lists(anywhere | near_an_end, max_size=8)), len(log)})
    path = write(tmp_path / "log.jsonl", log[: cuts[0]])
    session = load(path)
    for cut in cuts[1:]:
        earlier, as_it_was = session, copy.deepcopy(session.timeline)
        append(path, log[path.stat().st_size : cut])
        session, whole = reload_session(earlier), load(path)
        assert (session, outline(session)) == (whole, outline(whole))
        assert earlier.timeline == as_it_was
        own = set(map(id, session.timeline))
        assert all(id(call) in own for call in earlier.calls if call in session.calls)
        assert all(id(each) in own for each in references(session))


def references(session):
    for event in session.timeline:
        if isinstance(event, Compaction | Clearing):
            yield from event.kept if isinstance(event, Compaction) else event.cleared


@pytest.fixture
def parsed(monkeypatch):
    """Collects the records that tails parse."""
    seen, parse = [], tails.parse_records
    monkeypatch.setattr(
        tails, "parse_records", lambda *args: (seen.append(each) or each for each in parse(*args))
    )
    return seen


def test_only_new_records_are_parsed_and_half_a_record_waits(tmp_path, parsed):
    path = write(tmp_path / "log.jsonl", pi_log())
    first, more = load(path), pi_call("c2", "ls", {}, "a")
    parsed.clear()
    assert reload_session(first) is first
    append(path, lines(more)[:-30])
    second = reload_session(first)
    assert (outline(second)[3:], second.skipped) == (["ls -> None"], {SkipReason.BROKEN: 1})
    append(path, lines(more)[-30:])
    third = reload_session(second)
    assert (outline(third)[3:], third.skipped, parsed) == (["ls -> a"], {}, more)
    assert second.calls[1].text is None
    assert all(old is new for old, new in zip(first.timeline, third.timeline, strict=False))


def test_a_subagents_log_is_found_and_followed(tmp_path, parsed):
    task = claude.call(1, "Agent", {"subagent_type": "Explore"}, "Started", {"agentId": "a1"})
    path = write(tmp_path / f"{claude.ID}.jsonl", task)
    session = load(path)
    assert outline(session) == ["Agent -> Started", "[Explore] gap"]
    own = write(tmp_path / claude.ID / "subagents/workflows/w/agent-a1.jsonl", "")
    session = reload_session(session)
    append(own, lines(claude.call(2, "Grep", {}, "a", **SUBAGENT)))
    session, more = reload_session(session), claude.call(3, "Glob", {}, "b", **SUBAGENT)
    parsed.clear()
    append(own, lines(more))
    assert outline(reload_session(session))[1:] == ["[Explore] Grep -> a", "[Explore] Glob -> b"]
    assert parsed == more


@pytest.mark.parametrize("is_renamed", [False, True])
@pytest.mark.parametrize("calls", [0, 1, 2])
def test_a_log_that_is_replaced_or_shortened_is_read_anew(tmp_path, calls, is_renamed):
    path = write(tmp_path / "log.jsonl", pi_log() + pi_call("c2", "ls", {}, "old"))
    session = load(path)
    new = pi_log() + [each for n in range(calls) for each in pi_call(f"n{n}", "ls", {}, "new")]
    write(tmp_path / "next" if is_renamed else path, new).rename(path)
    os.utime(path, (1, 1))
    reloaded = reload_session(session)
    assert transcript(reloaded) == PI_TRANSCRIPT + ["ls -> new"] * calls
    assert reloaded.calls[0] is session.calls[0]


def test_a_revert_in_codex_continues_in_a_new_file(tmp_path):
    first = [codex.meta(), *codex.call("exec_command", {"cmd": "ls"}, "a")]
    session = load(write(tmp_path / "rollout-1-t1.jsonl", first))
    second = [codex.meta(history_base={"at": 1}), codex.message("user", "Again")]
    write(tmp_path / "rollout-2-t1.jsonl", second)
    assert transcript(reload_session(session)) == ["exec_command -> a", "user: Again"]


def test_a_log_that_is_gone_is_an_error_until_it_is_back(tmp_path):
    path = write(tmp_path / "log.jsonl", pi_log())
    session = load(path)
    path.unlink()
    with pytest.raises(GrepglassError, match=r"log\.jsonl"):
        reload_session(session)
    write(path, pi_log()[:2])
    assert transcript(reload_session(session)) == PI_TRANSCRIPT[:1]
