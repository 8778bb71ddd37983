from grepglass.search import Row

from support.app import app_test, running
from support.bundles import pdf_bytes
from support.trees import numbered


async def show(user, row):
    user.pane.show_file(row)
    await user.settle()


@app_test
async def test_pages_turn_and_the_cursor_jumps_to_a_line_or_a_page(tree):
    # 64 bytes a line, so 800 lines a page.
    async with running(tree({"a.txt": numbered("line {:<58}", 2000)})) as user:
        await user.type("line 1 ")
        await user.press("enter", "n")
        assert user.viewer.row.line == 801
        assert "page 2 of 3" in user.screen()
        assert "the agent's page ends here; next page 2" in user.screen()
        await user.press("up")
        assert user.viewer.row.line == 800
        for where, line in {
            "p3": 1601,
            "1,234": 1234,
            "99999": 2000,
            "p9": 2000,
            "x": 2000,
        }.items():
            await user.choose("g", where)
            assert user.viewer.row.line == line
        assert "a.txt has no page 9" in user.notifications()
        assert "'x' is not a line" in user.notifications()
        await user.press("p", "p")
        assert user.viewer.row.line == 801


@app_test
async def test_the_pages_are_those_of_the_profiles_read_tool(tree):
    async with running(tree({"a.txt": numbered("{}", 4500)}), profile="pi") as user:
        await show(user, Row("a.txt", 2000))
        assert "page 1 of 3" in user.screen()
        assert "the agent's page ends here; next offset 2001" in user.screen()


@app_test
async def test_a_match_far_along_a_line_is_brought_into_view(tree):
    root = tree({"near.txt": "x" * 300 + "wanted\n", "very_far.txt": "x" * 90_000 + "wanted\n"})
    async with running(root) as user:
        await user.type("wanted")
        for _ in range(2):
            assert "xwanted" in next(line for line in user.lines() if "│▶" in line).split("│")[1]
            await user.press("down")


@app_test
async def test_each_kind_of_file_opens_or_says_why_not(tree):
    files = {
        "a.bin": b"\0\1",
        "empty.txt": "",
        "a.pdf": pdf_bytes(["one"], ["two"]),
        "a.txt": "old\n",
    }
    root = tree(files)
    async with running(root) as user:
        for row, words in {
            ("a.bin",): "a binary file",
            ("empty.txt",): "empty.txt is empty",
            ("a.pdf", 99): "PDF page 2",
            ("a.txt", 1): "1  old",
        }.items():
            await show(user, Row(*row))
            assert words in user.screen()
        (root / "a.txt").write_text("edited\n")
        await show(user, Row("a.txt", 1))
        assert "1  edited" in user.screen()
