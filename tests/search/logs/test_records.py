import codecs
import json
import random

import pytest
import zstandard

from grepglass.search.logs import records
from grepglass.search.logs.session import SkipReason

from support.logs import PI_TRANSCRIPT, lines, load, pi_call, pi_log, transcript, write

PLAIN = lines(pi_log())
PRETTY = "".join(json.dumps(record, indent=2) + "\n" for record in pi_log())
FRAMES = b"".join(zstandard.compress(line.encode()) for line in PLAIN.splitlines(keepends=True))
SAVED_AGAIN = {
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "no last newline": PLAIN.rstrip(),
    "blank lines": "\n" + PLAIN.replace("\n", " \n\n"),
    "utf-16": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big end": codecs.BOM_UTF16_BE + PLAIN.encode("utf-16-be"),
    "utf-16 unmarked": PLAIN.encode("utf-16-le"),
    "utf-32": PLAIN.encode("utf-32"),
    "windows-1252": PLAIN.encode("cp1252"),
    "pretty": PRETTY,
    "array": json.dumps(pi_log()),
    "pretty array": json.dumps(pi_log(), indent=4),
    "array of lines": "[" + ",\n".join(PLAIN.splitlines()) + "]",
    "zstd frames": FRAMES,
}


@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_log_saved_again_loads_the_same(tmp_path, form):
    session = load(write(tmp_path / "any.name", SAVED_AGAIN[form]))
    assert (session.id, transcript(session), session.skipped) == ("a1", PI_TRANSCRIPT, {})


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"type":"message","mess', SkipReason.BROKEN),
        ('{"type":', SkipReason.BROKEN),
        ("{", SkipReason.BROKEN),
        ("not json", SkipReason.NOISE),
        ("42", SkipReason.NOISE),
        ('{"n":' + "9" * 5000 + "}", SkipReason.BROKEN),
        pytest.param('{"a":' * 500_000 + "1" + "}" * 500_000, SkipReason.TOO_DEEP, id="deep"),
        ('{"type":"from_the_future"}', SkipReason.UNKNOWN),
        ('{"type":"message","message":7}', SkipReason.MALFORMED),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize("place", [0, 2, 5])
def test_a_bad_line_costs_only_itself(tmp_path, line, reason, place):
    rows = PLAIN.splitlines()
    rows.insert(place, line)
    session = load(write(tmp_path / "log.jsonl", "\n".join(rows)))
    assert (transcript(session), session.skipped) == (PI_TRANSCRIPT, {reason: 1})


def test_a_broken_record_among_pretty_ones_costs_only_itself(tmp_path):
    session = load(write(tmp_path / "log.json", PRETTY.replace('"user"', '"user')))
    assert (transcript(session), session.skipped) == (PI_TRANSCRIPT[1:], {SkipReason.BROKEN: 1})


def test_a_line_over_the_limit_is_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD", 1000)
    log = pi_log()
    log[2:2] = pi_call("big", "read", {"path": "a"}, "x" * 5000)
    session = load(write(tmp_path / "log.jsonl", log))
    assert transcript(session) == [PI_TRANSCRIPT[0], "read -> None", *PI_TRANSCRIPT[1:]]
    assert session.skipped == {SkipReason.TOO_LARGE: 1}


def test_reading_stops_at_the_limit_for_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_LOG", len(PLAIN))
    session = load(write(tmp_path / "bomb.zst", zstandard.compress(PLAIN.encode() + b"\n" * 10**6)))
    assert (transcript(session), session.skipped) == (PI_TRANSCRIPT, {SkipReason.TOO_LARGE: 1})


def test_frames_of_any_size_are_read_whole(tmp_path):
    texts = [random.Random(size).randbytes(size).hex() for size in (0, 70_000, 4096, 300_000)]
    texts.append("x" * 10**6)
    calls = [lines(pi_call(str(n), "read", {}, text)) for n, text in enumerate(texts)]
    frames = b"".join(zstandard.compress(part.encode()) for part in ("", *calls, ""))
    assert [call.text for call in load(write(tmp_path / "log.zstd", frames)).calls] == texts


def test_the_frames_before_a_half_written_one_are_read(tmp_path):
    assert transcript(load(write(tmp_path / "log.zstd", FRAMES[:-9]))) == PI_TRANSCRIPT[:2]


def test_the_frames_before_a_damaged_one_are_read(tmp_path):
    session = load(write(tmp_path / "log.zstd", FRAMES + b"this is no frame"))
    assert (transcript(session), session.skipped) == (PI_TRANSCRIPT, {SkipReason.UNREADABLE: 1})


def test_what_javascript_writes_and_strict_json_forbids_is_read(tmp_path):
    text = PLAIN.replace('"total"}', '"\\ud83d","limit":NaN}').replace("= 0", "\u2028")
    (call,) = load(write(tmp_path / "log.jsonl", text)).calls
    assert call.args == {"pattern": "\ud83d", "limit": None}
    assert call.text == "cart.py:3: total \u2028"


@pytest.mark.parametrize(
    "torn", ['{"type":"mess', '{"type":', '{"a":{"b":1},"c":[', '{"a":"caf\xc3']
)
def test_a_whole_record_glued_to_a_torn_one_is_read(tmp_path, torn):
    rows = PLAIN.encode().splitlines()
    rows[1] = torn.encode("latin-1") + rows[1]
    session = load(write(tmp_path / "log.jsonl", b"\n".join(rows)))
    assert (transcript(session), session.skipped) == (PI_TRANSCRIPT, {SkipReason.BROKEN: 1})
