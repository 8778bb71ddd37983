import pytest

from grepglass.tui.results.globs import literal_spans

from support.app import app_test, running


@app_test
async def test_every_file_that_paging_would_reach_becomes_greps_scope(tree):
    files = {f"{n:03}.py": "hit\n" for n in range(120)} | {"other.txt": "hit\n", ".dot.py": "hit\n"}
    async with running(tree(files), backend="python") as user:
        await user.type("hit")
        await user.go("find")
        await user.type("[0-9]*.py")
        assert "CAPPED 100 of 120" in user.screen()
        await user.press("ctrl+x", "G")
        assert "files ‹120 files›" in user.screen()
        assert "CAPPED 100 of 120 │ hidden 20" in user.screen()
        await user.fill("files", "x")
        assert "CAPPED 100 of 121 │ hidden 22" in user.screen()


@pytest.mark.parametrize(
    ("glob", "marked"),
    [
        ("*.py", [".py"]),
        ("src/**/test_*", ["src/", "test_"]),
        ("*A[a-z]th*.{ts,py}", ["a", "th", ".", "py"]),
        ("*.go", []),
    ],
)
def test_the_parts_of_a_path_that_the_glob_spells_out_are_marked(glob, marked):
    path = "src/test_a/test_auth.py"
    assert [path[start:stop] for start, stop in literal_spans(glob, path)] == marked


@pytest.mark.parametrize("glob", ["AUTH.PY", "**/shpauth*", "atuh.py"])
@app_test
async def test_an_empty_find_offers_similar_names_and_still_reports_nothing(shop, glob):
    async with running(shop, tab="find") as user:
        await user.type(glob)
        assert "complete 0 of 0" in user.screen()
        assert "Similar names" in user.screen()
        await user.click(" shop/auth.py")
        assert user.viewer.row.path == "shop/auth.py"


@app_test
async def test_scattered_letters_are_no_similar_name_so_the_tree_is_summed_up(tree):
    root = tree({".goreleaser.yaml": "", "a.go": "", "b.go": ""})
    async with running(root, tab="find") as user:
        await user.type("*.rs")
        assert "Similar names" not in user.screen()
        assert "The tree has 3 files, such as 2 .go, 1 .yaml" in user.words()


@pytest.mark.ripgrep
@app_test
async def test_a_profile_with_only_a_shell_gets_similar_names_too(shop):
    async with running(shop, tab="find", profile="codex") as user:
        await user.type("rg --files -g '*bllng*'")
        assert "shop/billing.py" in user.screen()
