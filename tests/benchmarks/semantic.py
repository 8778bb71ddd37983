"""Times semantic search beside stock rank-bm25 and, given its interpreter, semble.

Every figure comes from a fresh process with a home folder of its own. semble's interpreter runs
this file too, so nothing but the standard library is imported at the top. Install it
with `pip install semble "tokenizers<1"`: its model2vec 0.10 fails on tokenizers 1.0.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from timing import GREPGLASS, NO_TARGET, cpu_seconds, medians, peak_megabytes, seconds

QUERIES = (
    "how are URLs resolved to views",
    "where is the session cookie signed",
    "inode permission check before unlink",
    "replay the journal after a crash",
    "get_object_or_404",
    "retry a write when the disk is full",
    "parse mount options",
    "cache invalidation on rename",
)
SYMPY_QUERIES = ("simplify gives a wrong result for trig functions", "inverse of a block matrix")
WARM_CHUNKS = 50_000
WARM_QUERIES = 120

_CHUNK_CHARACTERS = 1000
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def from_cold(sympy: Path) -> Iterator[tuple[str, float, float, float]]:
    """The whole command, with the model on disk and no index."""
    from grepglass.search import CancelToken
    from grepglass.search.semantic import Embedder

    def search(query, *flags):
        argv = [GREPGLASS, "search", query, "--root", sympy, "--json", *flags]
        return json.loads(subprocess.run(argv, stdout=subprocess.PIPE, check=True).stdout)

    def cold(mode):
        subprocess.run([GREPGLASS, "index", "--clear", "--all"], stdout=subprocess.DEVNULL)
        return cpu_seconds(search, SYMPY_QUERIES[0], f"--mode={mode}")

    Embedder(None).fetch(CancelToken())
    by_keywords, first = medians(lambda: cold("keyword"), lambda: cold("hybrid"), rounds=3)
    assert search(SYMPY_QUERIES[0])["ranking"]["on_demand"]
    yield "A first answer at full quality, to 8 (CPU s)", first, 8, 1
    yield "... to a first answer by keywords alone (CPU s)", first, by_keywords, NO_TARGET
    yield (
        "Another query after it, to the first (CPU s)",
        cpu_seconds(search, SYMPY_QUERIES[1]),
        first,
        NO_TARGET,
    )


def measure(
    django: Path, linux: Path, semble_python: Path | None = None
) -> Iterator[tuple[str, float, float, float]]:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        cold = _run("ours", django, scratch / "django")
        stock = _run("stock", django, scratch / "stock")
        yield "First answer on Django, cold, to rank-bm25 (s)", cold["first"], stock["first"], 1.3
        again = _run("ours", django, scratch / "django")
        yield "Reopening Django, to cold (s)", again["first"], cold["first"], 1 / 5

        sources = sorted(linux.rglob("*.c"))
        tree = _copy(_holding(WARM_CHUNKS, sources[::4]), linux, scratch / "warm-tree")
        warm = _run("ours_warm", tree, scratch / "warm")
        stock = _run("stock_warm", tree, scratch / "stock")
        name = f"Warm query p95 at {warm['chunks']:,} chunks, to rank-bm25 (ms)"
        yield name, warm["p95"], stock["p95"], 1 / 3
        name = "The same query after a pause, which checks every file first (ms)"
        yield name, warm["paused"], stock["p95"], NO_TARGET

        few, many = (
            _run("ours", _copy(sources[::step], linux, scratch / f"{step}"), scratch / "scale")
            for step in (50, 5)
        )
        yield "Ten times the files, time (s)", many["first"], few["first"], 12
        yield "Ten times the files, peak memory (MB)", many["memory"], few["memory"], 12
        whole = _run("ours_unasked", linux, scratch / "linux")
        name = f"Linux keyword stage in {whole['first']:.0f} s, peak memory, to 3 GB (MB)"
        yield name, whole["memory"], 3 * 1024, 1

        if semble_python:
            rival = _run("semble", django, scratch / "semble", semble_python)
            name = f"First answer on Django, cold, to semble ({rival['signals']}) (s)"
            yield name, cold["first"], rival["first"], NO_TARGET
            rival = _run("semble", tree, scratch / "semble", semble_python)
            name = f"Warm query p95, to semble ({rival['signals']}) (ms)"
            yield name, warm["p95"], rival["p95"], NO_TARGET


def _run(probe, root, home, python=sys.executable):
    home.mkdir(exist_ok=True)
    environment = {name: value for name, value in os.environ.items() if "XDG_" not in name}
    command = [python, __file__, probe, root]
    done = subprocess.run(
        command, env=environment | {"HOME": str(home)}, stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


def _holding(chunks, files):
    """The first files that make up so many chunks."""
    from grepglass.search.semantic.passages import cut_passages

    for file in files:
        yield file
        chunks -= len(list(cut_passages(file.read_bytes())))
        if chunks <= 0:
            return


def _copy(files, source, target):
    for file in files:
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return target


def _first_answer(make, root):
    started = time.perf_counter()
    ask = make(root)
    ask(QUERIES[0])
    return ask, {"first": time.perf_counter() - started, "memory": peak_megabytes()}


def _p95(ask):
    times = [seconds(ask, QUERIES[n % len(QUERIES)]) for n in range(WARM_QUERIES)]
    return {"p95": 1000 * statistics.quantiles(times, n=20)[-1]}


def _ours(root, prepare=lambda engine: None, mode="keyword"):
    from grepglass.search import Engine

    def ask(query):
        reply = engine.file_search(query, mode=mode)
        assert reply.shown, reply.text
        return reply

    prepare(engine := Engine(root))
    return ask


def _ours_unasked(root):
    from grepglass.search.cancel import CancelToken

    ask = _ours(root, lambda engine: engine.index.build(CancelToken(), unasked=True))
    assert ask(QUERIES[0]).ranking.stage == "keywords"
    return ask


def _ours_warm(root):
    """Each query is embedded by the real model. The files' vectors are random: a cosine takes
    as long either way, and embedding them would take a quarter of an hour."""
    import numpy as np

    from grepglass.search import Engine
    from grepglass.search.cancel import CancelToken
    from grepglass.search.semantic.embedder import Embedder
    from grepglass.search.semantic.store import Store, index_file
    from grepglass.search.semantic.vectors import Stage, Vectors, pack

    engine, embedder, random = Engine(root), Embedder(None), np.random.default_rng(0)
    embedder.fetch(CancelToken())
    size = len(embedder.embed("text"))
    corpus = engine.index.search(QUERIES[0], CancelToken(), mode="keyword").snapshot.corpus
    vectors = Vectors(Store(index_file(engine.roots.folders)), embedder.identity)
    for stage in (Stage.CARDS, Stage.CHUNKS):
        due = vectors.missing(corpus, stage).items()
        counts = {key: 1 if stage is Stage.CARDS else entry.passages for key, entry in due}
        scale = size**-0.5
        vectors.add({key: pack(random.normal(0, scale, (n, size))) for key, n in counts.items()})
    ask = _ours(root, mode="hybrid")
    assert ask(QUERIES[0]).ranking.stage == "chunks"
    paused = []
    for query in QUERIES[:5]:
        time.sleep(1.1)
        paused.append(seconds(ask, query))
    return _p95(ask) | {"chunks": len(corpus.owners), "paused": 1000 * statistics.median(paused)}


def _stock(root):
    """The plainest use of rank-bm25: fixed chunks, identifiers split, no stems, nothing saved."""
    from rank_bm25 import BM25Okapi

    def words(text):
        return [word.lower() for word in _WORD.findall(text)]

    chunks = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for file in (Path(folder, name) for name in names if not name.startswith(".")):
            if file.is_file() and b"\0" not in (data := file.read_bytes()):
                text = data.decode(errors="replace")
                starts = range(0, len(text), _CHUNK_CHARACTERS)
                chunks += [words(text[at : at + _CHUNK_CHARACTERS]) for at in starts]
    index = BM25Okapi(chunks)
    return lambda query: index.get_scores(words(query)).argsort()[-10:]


def _semble(root):
    from semble import SembleIndex
    from semble.index.dense import load_model

    try:
        model, alpha, signals = load_model()[1], None, "with its model"
    except (OSError, ValueError):
        model, alpha, signals = _blank_model(), 0.0, "keywords only"

    def make(root):
        index = SembleIndex.from_path(root, model_path=model)
        return lambda query: index.search(query, alpha=alpha)

    ask, figures = _first_answer(make, root)
    return figures | _p95(ask) | {"signals": signals}


def _blank_model():
    """semble cannot run without a model, so it gets one that knows no word."""
    import numpy as np
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models

    tokenizer = Tokenizer(models.WordLevel({"[UNK]": 0, "[PAD]": 1}, unk_token="[UNK]"))
    folder = Path.home() / "blank-model"
    StaticModel(np.ones((2, 2), np.float32), tokenizer).save_pretrained(folder)
    return str(folder)


_PROBES = {
    "ours": lambda root: _first_answer(_ours, root)[1],
    "ours_unasked": lambda root: _first_answer(_ours_unasked, root)[1],
    "ours_warm": _ours_warm,
    "stock": lambda root: _first_answer(_stock, root)[1],
    "stock_warm": lambda root: _p95(_stock(root)),
    "semble": _semble,
}

if __name__ == "__main__":
    print(json.dumps(_PROBES[sys.argv[1]](sys.argv[2])))
