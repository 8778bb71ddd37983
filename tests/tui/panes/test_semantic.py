from grepglass.search.semantic import IndexStatus, Stage
from grepglass.search.settings import cache_folder

from support.app import app_test, running
from support.semantic import failing_hub

QUESTION = "how does a customer get their money back"


def movement(before, after):
    if before is None:
        return "new"
    if before == after:
        return "="
    return f"▲{before - after}" if before > after else f"▼{after - before}"


@app_test
async def test_passing_through_the_pane_builds_no_index(shop):
    async with running(shop) as user:
        await user.press("f8")
        assert user.workspace.tab.name == "semantic"
        await user.press("f8", "f7")
        assert "index" not in user.screen()
    assert not list(cache_folder().rglob("*"))


@app_test
async def test_the_pane_says_when_even_the_best_match_is_weak(shop):
    (shop / "shop/views.py").unlink()
    async with running(shop, tab="semantic") as user:
        await user.type("refund the card")
        assert "best match is weak" not in user.words()
        await user.type("which telescope photographed the moons of Jupiter on request")
        assert "Even the best match is weak" in user.words()


@app_test
async def test_flipping_the_mode_shows_how_ranks_move(shop):
    (shop / "shop/views.py").unlink()
    async with running(shop, tab="semantic") as user:
        await user.type(QUESTION)
        assert "ranked by keywords and meaning ─" in user.screen()
        await user.press("tab", "tab", "tab", "space", "space", "escape")
        assert "ranked by meaning ─" in user.screen()
        assert "▲▼ since keyword" in user.screen()
        assert user.pane.reply.ranking.mode == "vector"
        for row in user.pane.reply.rows:
            line = next(line for line in user.lines() if f" {row.score.rank}  " in line[:8])
            move = movement(row.score.ranks.get("keyword"), row.score.rank)
            assert f" {move} {row.score.total:.2f}" in line
            assert row.path in line
        assert "boost" not in user.screen()
        await user.press("f6")
        assert all(f"vector {r.score.vector:.2f}" in user.screen() for r in user.pane.reply.rows)


@app_test
async def test_with_no_model_keywords_answer_and_the_pane_says_why(shop, monkeypatch, tmp_path):
    with failing_hub(monkeypatch, tmp_path / "models"):
        async with running(shop, tab="semantic") as user:
            await user.type(QUESTION)
            assert "ranked by keywords only" in user.screen()
            assert f"! {user.pane.reply.backend.note[:40]}" in user.screen()
            assert user.viewer.row.path == "shop/billing.py"


@app_test
async def test_a_hit_shows_the_definition_that_holds_its_best_line_and_that_line(tree, monkeypatch):
    monkeypatch.setattr("grepglass.search.semantic.index.HUGE_FILES", 0)
    body = "\tstep()\n" * 150 + "\tif late {\n\t\trefund(card)\n\t}\n"
    code = f"func settle() {{\n{body}}}\n\nfunc stop() {{\n}}\n"
    async with running(tree({"a.go": code}), tab="semantic") as user:
        await user.type("refund card")
        assert "1  func settle() {" in user.screen()
        assert "153  refund(card)" in user.screen()
        assert user.viewer.row.line == 153


@app_test
async def test_the_viewer_lands_on_a_passages_name(tree, monkeypatch):
    monkeypatch.setattr("grepglass.search.semantic.index.HUGE_FILES", 0)
    code = "import os\n\nLIMIT = 1\n\ndef settle(card):\n    step()\n    refund(card)\n"
    async with running(tree({"a.py": code}), tab="semantic") as user:
        await user.type("refund card")
        assert user.pane.results.row.line == 1
        assert user.viewer.row.line == 5


@app_test
async def test_an_unfinished_index_does_not_hide_what_the_rows_were_ranked_by(shop, monkeypatch):
    monkeypatch.setattr("grepglass.search.semantic.index.HUGE_FILES", 0)
    async with running(shop, tab="semantic") as user:
        await user.type(QUESTION)
        assert "ranked by keywords, then meaning ─" in user.screen()
        assert "too large to embed whole" in user.screen()
        user.pane._show_progress(IndexStatus(Stage.CHUNKS, done=2, total=5, building=True))
        await user.settle()
        assert "keywords, then meaning · indexing chunks 40%" in user.screen()
