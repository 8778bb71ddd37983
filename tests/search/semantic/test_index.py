import shutil
import threading
from functools import partial

import pytest

from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.model import Cause, Ranking
from grepglass.search.semantic import index as index_module
from grepglass.search.semantic.embedder import DEFAULT_MODEL, model_folder
from grepglass.search.semantic.index import IndexStatus
from grepglass.search.semantic.vectors import Stage
from grepglass.search.settings import save_setting

from support.semantic import SHOP, built, failing_hub, index_of, ranked, search, work_done
from support.trees import Link


def test_each_answer_names_the_stage_that_gave_it(tree):
    index, on_demand = index_of(tree(SHOP)), partial(Ranking, "hybrid", on_demand=True)
    assert search(index, "rain").ranking == on_demand("keywords", DEFAULT_MODEL, 0)
    index.build(CancelToken(), last=Stage.CARDS)
    assert search(index, "rain").ranking == on_demand("cards", DEFAULT_MODEL, 1)
    index.build(CancelToken())
    assert search(index, "rain").ranking == Ranking("hybrid", "chunks", DEFAULT_MODEL, 1)
    assert index.status == IndexStatus(Stage.CHUNKS, DEFAULT_MODEL, 3, 3, 1)


def test_vectors_are_kept_by_content(tree):
    root = tree(SHOP)
    assert work_done(index_of(root)) == {"keywords": 3, "cards": 3, "chunks": 3}
    (root / "shop/auth.py").touch()
    (root / "shop/billing.py").rename(root / "shop/money.py")
    assert work_done(index_of(root)) == {"keywords": 3, "cards": 1, "chunks": 0}
    (root / "shop/weather.py").write_text("sun")
    assert search(index_of(root), "sun").ranking.embedded == pytest.approx(2 / 3)


def test_a_cancelled_build_keeps_what_it_had_done(tree):
    root, cancel = tree(SHOP), CancelToken()
    index = index_of(root)
    with pytest.raises(Cancelled):
        index.build(cancel, lambda status: status.stage is Stage.CHUNKS and cancel.cancel())
    assert (index.status.stage, index.status.building) == (Stage.CARDS, False)
    assert work_done(index_of(root)) == {"keywords": 0, "cards": 0, "chunks": 3}


def test_a_huge_tree_is_embedded_only_when_asked(tree, monkeypatch):
    monkeypatch.setattr(index_module, "HUGE_FILES", 2)
    index = built(tree(SHOP), unasked=True)
    assert index.status.stage is Stage.KEYWORDS
    assert "too large" in index.status.notice
    index.build(CancelToken())
    assert (index.status.stage, index.status.notice) == (Stage.CHUNKS, "")


def test_a_failed_download_says_why_and_leaves_keywords_working(tree, tmp_path, monkeypatch):
    with failing_hub(monkeypatch, tmp_path / "models"):
        index = built(tree(SHOP))
    assert index.status.notice.startswith(f"could not download {DEFAULT_MODEL}: ")
    assert "403" in search(index, "rain").notice
    assert ranked(index, "rain") == ["shop/weather.py"]


def test_a_stalled_download_holds_up_neither_a_search_nor_closing(tree, tmp_path, monkeypatch):
    index, found, finished = index_of(tree(SHOP)), [], threading.Event()

    def stall():
        found.extend(ranked(index, "rain"))
        index.close()
        finished.wait()

    with failing_hub(monkeypatch, tmp_path / "models", stall), pytest.raises(Cancelled):
        index.build(CancelToken())
    finished.set()
    assert found == ["shop/weather.py"]


def test_vectors_without_their_model_leave_keywords_working(tree, tmp_path, monkeypatch):
    root = tree(SHOP)
    built(root)
    monkeypatch.setenv("FASTEMBED_CACHE_PATH", str(tmp_path / "empty"))
    results = search(index_of(root), "rain")
    assert (results.ranking.mode, len(results.paths)) == ("keyword", 1)
    assert "missing or damaged" in results.notice


def test_a_local_folder_is_a_model_with_vectors_of_its_own(tree, tmp_path):
    root = tree(SHOP)
    built(root)
    downloaded = next(model_folder().glob("models--Xenova*/snapshots/*"))
    save_setting("embedding_model", str(shutil.copytree(downloaded, tmp_path / "Mine")))
    index = index_of(root)
    assert search(index, "rain").ranking.stage == "keywords"
    index.build(CancelToken())
    assert search(index, "rain").ranking.model == str(tmp_path / "Mine")
    assert ranked(index, "customer payment")[0] == "shop/billing.py"


def test_an_unknown_model_is_an_error_only_for_whoever_asked(tree):
    save_setting("embedding_model", "nobody/nothing")
    root = tree(SHOP)
    assert "neither a fastembed model nor a folder" in built(root, unasked=True).status.notice
    with pytest.raises(GrepglassError, match="embedding_model 'nobody/nothing'"):
        built(root)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("build/rain.py", Cause.IGNORED),
        (".ignore", Cause.DOTFILE),
        ("rain.bin", Cause.BINARY),
        ("broken.pdf", Cause.ERROR),
        ("link.py", Cause.SYMLINK),
        ("nowhere.py", Cause.MISSING),
        ("rain.txt", Cause.OUTSIDE_PATH),
        ("shop/auth.py", Cause.NO_MATCH),
        ("shop/weather.py", None),
    ],
)
def test_explain_gives_a_rank_or_the_cause_of_having_none(tree, name, cause):
    extra = {".ignore": "build/\n", "build/rain.py": "rain", "rain.bin": b"rain\0"}
    extra |= {"broken.pdf": "rain", "link.py": Link("shop/weather.py"), "rain.txt": "rain"}
    root = tree(SHOP | extra)
    rank = index_of(root).explain("rain", str(root / name), CancelToken(), path="shop")
    assert rank.cause is cause
    assert (rank.score and rank.score.rank) == (None if cause else 1)
    assert str(rank.rule) == (".ignore:1 build/" if cause is Cause.IGNORED else "None")
