import pytest

from grepglass.search import CancelToken, Engine, Row
from grepglass.tui.file_names import FileNames
from grepglass.tui.fuzzy import FuzzyQuery

from support.app import app_test, running

PATHS = (
    "src/users/UserService.ts",
    "src/users/user_settings.py",
    "src/auth/session.py",
    "tests/auth/test_session.py",
    "docs/authors.md",
    "src/auth.py",
    "node_modules/lib/auth.py",
)


@pytest.mark.parametrize(
    ("typed", "best"),
    [
        ("auth", "src/auth.py"),
        ("usersvc", "src/users/UserService.ts"),
        ("session test", "tests/auth/test_session.py"),
        ("AUTHORS", "docs/authors.md"),
        ("lib/auth", "node_modules/lib/auth.py"),
    ],
)
def test_the_likeliest_file_comes_first(tree, typed, best):
    root = tree(dict.fromkeys(PATHS, "") | {".gitignore": "node_modules/\n"}, git=True)
    names = FileNames(Engine(root), CancelToken())
    assert names.search(typed, 5, CancelToken())[0].path == best
    assert len(names) == len(PATHS) + 1


@pytest.mark.parametrize(("typed", "name"), [("[^]\\", "a[^]\\b"), ("i-x", "İ-x"), ("漢", "漢字")])
def test_any_character_can_be_typed_and_its_position_is_found(typed, name):
    positions = FuzzyQuery(typed).match(name).positions
    assert len(positions) == len(typed)
    assert name[positions[-1]] == typed[-1]
    assert FuzzyQuery(typed + "q").match(name) is None


@pytest.mark.parametrize("tab", ["grep", "compare"])
@app_test
async def test_one_key_opens_a_file_that_the_agent_cannot_see_and_says_why(shop, tab):
    async with running(shop, tab=tab) as user:
        await user.press("ctrl+d")
        await user.type("bldauth:18")
        assert "○ ignored by .gitignore:1 build/" in user.selected()[-1]
        await user.press("enter")
        assert user.viewer.row == Row("build/auth.py", 18)
        assert user.viewer.view.has_focus
        await user.press("escape")
        assert not user.viewer.is_on_screen
        assert user.pane.form.main.has_focus


@app_test
async def test_enter_in_a_burst_of_keys_waits_for_the_matches(shop):
    async with running(shop) as user:
        await user.press("ctrl+d")
        for key in (*"billing", "enter"):
            user.app.simulate_key(key)
        await user.settle()
        assert user.viewer.row.path == "shop/billing.py"
