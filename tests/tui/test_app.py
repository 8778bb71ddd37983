import random
import time

from textual import events

from grepglass.tui import commands
from grepglass.tui.demo.sample import write_sample
from grepglass.tui.jobs import jobs_of

from support.app import app_test, running

KEYS = (
    *(
        command.keys.split(",")[0]
        for command in commands.ANYWHERE
        if command.keys and command.action != "quit"
    ),
    *("up", "down", "pageup", "pagedown", "home", "end", "left", "right", "backspace", "space"),
    *("tab", "shift+tab", "enter", "escape") * 4,
    *("slash", "shift+down", "v", "y"),
    *"handlegpnNGw",
)
SESSION_KEYS = (
    *(
        command.keys.split(",")[0]
        for command in (*commands.IN_A_SESSION, *commands.IN_SESSION_LIST)
    ),
    *("enter", "down", "up", "ctrl+t", "ctrl+u", "end") * 3,
    "tab",
)
PASTES = (
    "e",
    "def ",
    "*.py",
    "[/x]",
    "(",
    "\x1b[2J",
    "漢字",
    "rg -n e | head",
    '{"tool": 1}',
    "9" * 30,
)
SIZES = ((80, 24), (120, 36), (99, 12), (40, 10), (9, 4))


async def act_at_random(user, keys, steps, seed):
    chance = random.Random(seed)
    for step in range(steps):
        roll, size = chance.random(), user.app.size
        if roll < 0.04:
            await user.pilot.resize_terminal(*chance.choice(SIZES))
        elif roll < 0.08:
            spot = chance.randrange(size.width), chance.randrange(size.height)
            await user.pilot.click(offset=spot)
        elif roll < 0.16:
            user.app.post_message(events.Paste(chance.choice(PASTES)))
        else:
            user.app.simulate_key(chance.choice(keys))
        # Mostly, the next key lands while the work of the last is still under way.
        await (user.settle() if step % 20 == 0 else user.deliver_messages())
    await user.resize(80, 24)
    await user.press("escape", "escape")
    assert "^X commands" in user.lines()[-1]
    assert len(user.app.screen_stack) == 1


@app_test
async def test_500_random_keys_pastes_clicks_and_resizes(shop, monkeypatch, tmp_path):
    (shop / "shop/views.py").unlink()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("grepglass.search.semantic.index.HUGE_FILES", 0)  # Keywords are enough.
    before = sorted(shop.rglob("*"))
    async with running(shop, size=(80, 24)) as user:
        await act_at_random(user, KEYS, 500, seed=7)
    assert not jobs_of(user.app).tracebacks
    assert sorted(shop.rglob("*")) == before


@app_test
async def test_200_random_actions_in_the_sample_sessions(home):
    sample = write_sample(home, time.time())
    async with running(sample.root, tab="sessions") as user:
        await act_at_random(user, SESSION_KEYS, 200, seed=2)
    assert not jobs_of(user.app).tracebacks


@app_test
async def test_no_color_leaves_no_colour_and_the_cursor_still_shows(shop, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with running(shop) as user:
        await user.type("handle_log")
        strips = user.app.screen._compositor.render_strips()
        styles = {segment.style for strip in strips for segment in strip if segment.style}
        colours = {colour for style in styles for colour in (style.color, style.bgcolor) if colour}
        assert all(colour.is_default for colour in colours)
        assert "18  def handle_login" in user.selected()[0]
