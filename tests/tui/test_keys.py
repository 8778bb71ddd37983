import pytest

from grepglass.search import GrepglassError
from grepglass.search.settings import settings_file
from grepglass.tui import commands
from grepglass.tui.keys import COMMANDS, KeyMap

from support.app import app_test, running

RELEASED_KEYS = {
    "anywhere": "f1 f2 f4 f6 f7 f8 f9 f10 f12 ctrl+p ctrl+t ctrl+b ctrl+l ctrl+o ctrl+y ctrl+s",
    "Grep": "f3 f5 ctrl+n ctrl+r",
    "Find": "ctrl+g",
    "Semantic": "ctrl+f ctrl+g",
    "Compare": "f3 f5 ctrl+n ctrl+f",
    "the list of sessions": "f5 escape",
    "a session": "n p N f3 f4 f5 ctrl+n ctrl+f ctrl+g ctrl+r escape",
    "Ask": "f5 ctrl+n escape",
    "the viewer": "n p g colon left_square_bracket right_square_bracket",
}


def set_keys(text):
    settings_file().parent.mkdir(parents=True)
    settings_file().write_text(f"[keys]\n{text}\n")


@pytest.mark.parametrize("place", RELEASED_KEYS)
def test_released_keys_are_kept(place):
    listed = commands.BY_PLACE.get(place, commands.ANYWHERE)
    keys = {key for command in listed for key in command.keys.split(",")}
    assert set(RELEASED_KEYS[place].split()) <= keys


def test_every_command_has_a_key_that_vs_code_and_a_mac_pass_on(monkeypatch):
    monkeypatch.setenv("TERM_PROGRAM", "vscode")
    labels = {KeyMap({}).label(command) for command in COMMANDS.values()}
    assert not [label for label in labels if label.startswith("F")]
    assert labels.isdisjoint({"^E", "^F", "^G", "^K", "^P", "^Q"})


@pytest.mark.parametrize("place", commands.BY_PLACE)
def test_two_commands_share_a_letter_only_where_they_share_a_key(place):
    keys_by_letter = {}
    for command in (*commands.BY_PLACE[place], *commands.ANYWHERE):
        if command.letter:
            assert keys_by_letter.setdefault(command.letter, command.keys) == command.keys


@app_test
async def test_the_menu_runs_a_command_on_its_letter_and_types_nothing(shop, monkeypatch):
    monkeypatch.setenv("TERM_PROGRAM", "vscode")
    async with running(shop) as user:
        await user.type("handle_logout")
        assert "^X w why" in user.lines()[-1]
        await user.press("ctrl+x", "y")
        assert user.app.clipboard == "shop/auth.py:26"
        await user.press("ctrl+x", "v")
        assert "^X v goes back" in user.words()
        await user.press("ctrl+x", "full_stop")
        assert not user.workspace.key_menu.display
        assert user.pane.form.args == {"pattern": "handle_logout"}
        await user.press("ctrl+x")
        await user.click("Go to Find")
        assert user.workspace.tab.name == "find"


@app_test
async def test_keys_can_be_changed_in_the_settings(shop):
    set_keys('why = "f11"\ncopy_call = "ctrl+z"\nmenu = "ctrl+a"\ntoggle_wrap = "z"')
    async with running(shop) as user:
        await user.type("handle_logout")
        assert "F11 why" in user.lines()[-1]
        await user.press("f4", "ctrl+z")
        assert len(user.app.screen_stack) == 1
        assert "handle_logout" in user.app.clipboard
        await user.press("enter", "z")
        assert not user.viewer.view.wraps
        await user.press("ctrl+a", "y")
        assert user.app.clipboard == "shop/auth.py:26"
        await user.press("f11")
        assert "✓ SEEN" in user.screen()


@pytest.mark.parametrize(
    ("user_keys", "cause"),
    [
        ({"wy": "f11"}, "unknown key 'keys.wy'"),
        ({"why": "control-w"}, "'control-w' is not a key"),
        ({"why": ""}, "'' is not a key"),
        ({"why": "ctrl+w"}, r"text fields already use ctrl\+w"),
        ({"why": "w"}, "text fields already use w"),
        ({"why": "f5"}, "f5 is the key of both rerun and why"),
    ],
)
def test_a_key_that_could_not_work_is_refused_with_the_cause(user_keys, cause):
    with pytest.raises(GrepglassError, match=cause):
        KeyMap(user_keys)


@app_test
async def test_after_a_refused_key_the_defaults_apply(shop):
    set_keys('why = "f5"')
    async with running(shop) as user:
        assert "The default keys apply." in user.notifications()
        assert "F4 why" in user.lines()[-1]
