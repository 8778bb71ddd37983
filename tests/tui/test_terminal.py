import random

import pytest
from textual import events

from grepglass.tui import terminal
from grepglass.tui.terminal import InputReader

from support.app import app_test, running

COLOURED = "\x1b[31mFAILED\x1b[0m test_a.py::test_x\n"


def read(*chunks):
    reader = InputReader()
    found = [event for chunk in chunks for event in reader.feed(chunk)] + list(reader.tick())
    return [event.text if isinstance(event, events.Paste) else event.key for event in found]


@pytest.mark.parametrize(
    ("sent", "keys"),
    [
        (b"\x1b[MC\x90%a", ["a"]),
        (b"f\xe9a", ["f", "replacement_character", "a"]),
        (b"\x1b[57358;65;65ua", ["a"]),
        (b"\x1b[57441;2u\x1b[97;2;65u", ["A"]),
        (b"\x1b[31ma\x1b[0m", ["a"]),
    ],
    ids=["old mouse report", "Latin-1", "Caps Lock", "Shift", "colour"],
)
def test_only_what_was_typed_becomes_a_key(sent, keys):
    assert read(sent) == keys


def test_no_bytes_stop_the_reader():
    chance, reader = random.Random(3), InputReader()
    pieces = [b"\x1b[", b"\x1b", b"9999999", b";", b":", b"u", b"M", b"<", b"\xff", b"\xe2", b"t"]
    for _ in range(2000):
        list(reader.feed(b"".join(chance.choices(pieces, k=8))))
    list(reader.feed(b"\x1b[Z"))
    assert [event.key for event in reader.feed(b"\x11")] == ["ctrl+q"]


@pytest.mark.parametrize("size", [1, 3, 4096])
def test_a_paste_is_one_event_without_its_colours_however_it_is_split(size):
    sent = f"a\x1b[200~é{COLOURED * 600}\x1b[201~b".encode()
    chunks = [sent[start : start + size] for start in range(0, len(sent), size)]
    assert read(*chunks) == ["a", "é" + "FAILED test_a.py::test_x\n" * 600, "b"]


def test_a_paste_that_is_not_marked_or_never_ends_is_still_a_paste(monkeypatch):
    assert read((COLOURED * 50).encode()) == ["FAILED test_a.py::test_x\n" * 50]
    monkeypatch.setattr(terminal, "_LONGEST_PAUSE_IN_A_PASTE", -1)
    assert read(b"\x1b[200~half") == ["half"]


@app_test
async def test_a_paste_too_long_for_a_field_is_refused_whole(shop):
    async with running(shop) as user:
        await user.type("handle_logout")
        await user.type("x" * 3_000_000)
        assert "3,000,000 characters" in user.notifications()
        assert user.pane.form.args == {"pattern": "handle_logout"}
