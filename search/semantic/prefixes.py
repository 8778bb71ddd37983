"""The words that some embedding models were trained to find in front of a query or a passage."""

import json
import re
from pathlib import Path
from typing import NamedTuple


class Prefixes(NamedTuple):
    query: str = ""
    passage: str = ""


_INSTRUCTION = "Instruct: Given a question, retrieve the code or text that answers it\nQuery:"
# fastembed adds none of these itself. The first pattern that matches a model's name wins.
_BY_NAME = {
    r"\be5\b.*instruct|qwen3-embedding|papr-embed": Prefixes(_INSTRUCTION),
    r"\be5\b": Prefixes("query: ", "passage: "),
    r"nomic-embed-text": Prefixes("search_query: ", "search_document: "),
    r"embeddinggemma": Prefixes("task: search result | query: ", "title: none | text: "),
    r"bge-\w+-zh": Prefixes("为这个句子生成表示以用于检索相关文章："),
    r"bge-\w+-en|mxbai-embed-large|arctic-embed-(?!.*v2)": Prefixes(
        "Represent this sentence for searching relevant passages: "
    ),
    r"arctic-embed": Prefixes("query: "),
}


def prefixes_for(name: str, folder: Path | None) -> Prefixes:
    """Take the prefixes that a model's folder declares, or else those that its name implies."""
    if folder and any(declared := _declared_in(folder)):
        return declared
    known = (prefixes for pattern, prefixes in _BY_NAME.items() if re.search(pattern, name.lower()))
    return next(known, Prefixes())


def _declared_in(folder: Path) -> Prefixes:
    """sentence-transformers saves a model's prefixes as its prompts. Many folders have none."""
    try:
        prompts = json.loads((folder / "config_sentence_transformers.json").read_bytes())["prompts"]
        passage = prompts.get("passage") or prompts.get("document")
        return Prefixes(str(prompts.get("query") or ""), str(passage or ""))
    except (AttributeError, KeyError, OSError, TypeError, ValueError):
        return Prefixes()
