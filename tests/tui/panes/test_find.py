from support.app import app_test, running


@app_test
async def test_every_file_that_paging_would_reach_becomes_greps_scope(tree):
    files = {f"{n:03}.py": "hit\n" for n in range(120)} | {"other.txt": "hit\n", ".dot.py": "hit\n"}
    async with running(tree(files), backend="python") as user:
        await user.type("hit")
        await user.go("find")
        await user.type("[0-9]*.py")
        assert "CAPPED 100 of 120" in user.screen()
        await user.press("ctrl+g")
        assert "files ‹120 files›" in user.screen()
        assert "CAPPED 100 of 120 │ hidden 20" in user.screen()
        await user.fill("files", "x")
        assert "CAPPED 100 of 121 │ hidden 22" in user.screen()
