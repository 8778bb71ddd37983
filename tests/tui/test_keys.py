import pytest

from grepglass.search import GrepglassError
from grepglass.search.settings import settings_file
from grepglass.tui import commands
from grepglass.tui.keys import COMMANDS, KeyMap

from support.app import app_test, running


def set_keys(text):
    settings_file().parent.mkdir(parents=True)
    settings_file().write_text(f"[keys]\n{text}\n")


def test_every_command_has_a_key_that_vs_code_and_a_mac_pass_on(monkeypatch):
    monkeypatch.setenv("TERM_PROGRAM", "vscode")
    labels = {KeyMap({}).label(command) for command in COMMANDS.values()}
    assert not [label for label in labels if label.startswith("F")]
    assert labels.isdisjoint({"^E", "^F", "^G", "^K", "^P", "^Q"})


@pytest.mark.parametrize("place", commands.BY_PLACE)
def test_a_key_or_a_letter_has_one_meaning(place):
    listed = {*commands.BY_PLACE[place], *commands.ANYWHERE}
    letters = [command.letter for command in listed if command.letter]
    keys = [key for command in listed for key in KeyMap({}).keys_of(command)]
    assert len(set(letters)) == len(letters)
    assert len(set(keys)) == len(keys)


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
        await user.click("1 Find")
        assert user.workspace.tab.name == "find"


@app_test
async def test_keys_can_be_changed_in_the_settings(shop):
    set_keys('why = "f11"\ncopy = "ctrl+z"\nmenu = "ctrl+a"\ntoggle_wrap = "z"')
    async with running(shop) as user:
        await user.type("handle_logout")
        assert "F11 why" in user.lines()[-1]
        await user.press("f4", "ctrl+z")
        assert len(user.app.screen_stack) == 1
        assert user.app.clipboard == "shop/auth.py:26"
        await user.press("enter", "z")
        assert not user.viewer.view.wraps
        await user.press("ctrl+a", "W")
        assert user.viewer.view.wraps
        await user.press("f11")
        assert "✓ SEEN" in user.screen()


@pytest.mark.parametrize(
    ("user_keys", "cause"),
    [
        ({"wy": "f11"}, "unknown key 'keys.wy'"),
        ({"why": "control-w"}, "'control-w' is not a key"),
        ({"why": ""}, "'' is not a key"),
        ({"why": "home"}, "text fields already use home"),
        ({"why": "ctrl+x"}, "the key of both menu and why"),
        ({"why": "w"}, "text fields already use w"),
        ({"rerun": "f11", "why": "f11"}, "f11 is the key of both rerun and why"),
    ],
)
def test_a_key_that_could_not_work_is_refused_with_the_cause(user_keys, cause):
    with pytest.raises(GrepglassError, match=cause):
        KeyMap(user_keys)


@app_test
async def test_after_a_refused_key_the_defaults_apply(shop):
    set_keys('why = "w"')
    async with running(shop) as user:
        assert "The default keys apply." in user.notifications()
        await user.type("handle_logout")
        assert "F4 why" in user.lines()[-1]


def test_a_users_key_is_taken_from_the_command_that_has_it_by_default():
    keys = KeyMap({"why": "f5"})
    assert (keys.label(commands.WHY), keys.label(commands.RERUN)) == ("F5", "^X r")


@pytest.mark.parametrize(
    ("keys", "check"),
    [
        (("f2", *"codex", "enter"), lambda user: user.workspace.engine.profile.name == "codex"),
        (("ctrl+d", *"bill", "enter"), lambda user: user.viewer.row.path == "shop/billing.py"),
        (("ctrl+x", "1", *"au"), lambda user: user.pane.form.args == {"pattern": "au"}),
        (("tab", *"shop"), lambda user: user.pane.form.args == {"path": "shop"}),
    ],
)
@app_test
async def test_text_typed_straight_after_a_key_goes_where_that_key_leads(shop, keys, check):
    async with running(shop) as user:
        for key in keys:
            user.app.simulate_key(key)
        await user.settle()
        assert check(user)
        assert user.workspace.panes["grep"].form.main.text == ""
