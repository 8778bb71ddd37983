"""Ranks files by keywords and by meaning."""

from grepglass.search.semantic.embedder import Embedder, can_embed, model_folder
from grepglass.search.semantic.index import IndexStatus, OnProgress
from grepglass.search.semantic.store import all_index_files, index_file, index_folder, remove_index
from grepglass.search.semantic.vectors import Stage

__all__ = [
    "Embedder",
    "IndexStatus",
    "OnProgress",
    "Stage",
    "all_index_files",
    "can_embed",
    "index_file",
    "index_folder",
    "model_folder",
    "remove_index",
]
