import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from grepglass.search.cancel import CancelToken
from grepglass.search.semantic.embedder import Embedder, model_folder
from grepglass.search.semantic.prefixes import Prefixes, prefixes_for

from support.semantic import SHOP

WITHOUT_FASTEMBED = """
import sys
sys.modules.update(fastembed=None, onnxruntime=None, loguru=None)
from grepglass.tui.cli import main
main()
"""


@pytest.fixture
def embedder():
    embedder = Embedder(None)
    embedder.fetch(CancelToken())
    return embedder


@pytest.mark.parametrize(
    ("name", "query", "passage"),
    [
        ("Xenova/all-MiniLM-L6-v2", "", ""),
        ("intfloat/multilingual-e5-large", "query: ", "passage: "),
        ("~/models/e5-small-v2", "query: ", "passage: "),
        ("nomic-ai/nomic-embed-text-v1.5-Q", "search_query: ", "search_document: "),
        ("BAAI/bge-small-en", "Represent this sentence for searching relevant passages: ", ""),
    ],
)
def test_a_models_name_gives_its_prefixes(name, query, passage):
    assert prefixes_for(name, None) == Prefixes(query, passage)


def test_the_prefixes_that_a_folder_declares_reach_the_model(embedder, tmp_path):
    downloaded = next(model_folder().glob("models--Xenova*/snapshots/*"))
    folder = shutil.copytree(downloaded, tmp_path / "mine")
    without_prefixes = Embedder(str(folder)).identity
    config = {"prompts": {"query": "ask: ", "document": "text: "}}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(config))
    mine = Embedder(str(folder))
    assert np.allclose(mine.embed_query("rain"), embedder.embed("ask: rain"))
    assert np.allclose(mine.embed("rain"), embedder.embed("text: rain"))
    assert mine.identity != without_prefixes


def test_telemetry_is_off_before_onnxruntime_is_imported(embedder):
    program = """
import os, sys
class Watcher:
    def find_spec(self, name, *_):
        if name == "onnxruntime.capi":
            print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.meta_path.insert(0, Watcher())
from grepglass.search.semantic import Embedder
Embedder(None).embed("rain")
"""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"1\n"


@pytest.mark.parametrize("command", [["search", "rain"], ["index"], ["ask", "rain?"], ["doctor"]])
def test_without_fastembed_keywords_answer_and_a_notice_says_why(tree, command):
    argv = [sys.executable, "-c", WITHOUT_FASTEMBED, *command]
    done = subprocess.run(argv, cwd=tree(SHOP), capture_output=True, text=True, check=False)
    output = done.stdout + done.stderr
    assert done.returncode == 0, output
    assert "fastembed and onnxruntime are not installed" in output
    assert "`grepglass index`" not in output
