"""The embedding model: one that fastembed knows by name, or a folder of the user's."""

import os
import re
import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grepglass.search.backends.runner import run_unconfined
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.semantic.postings import Floats
from grepglass.search.semantic.prefixes import prefixes_for
from grepglass.search.settings import cache_folder, settings_file

if TYPE_CHECKING:
    from fastembed import TextEmbedding

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_WEIGHTS = "onnx/model_quantized.onnx"
_DEFAULT_DIMENSIONS = 384
_DEFAULT_NEAR_COSINE = 0.35
_POOLS_BY_FIRST_TOKEN = re.compile(rb'"pooling_mode_cls_token"\s*:\s*true')
_MOST_WORKERS = 8
_REGISTRY = threading.Lock()
NO_FASTEMBED = "fastembed and onnxruntime are not installed, so files are ranked by keywords alone"


def can_embed() -> bool:
    """Whether the libraries that run a model are installed. Some platforms have none."""
    return all(find_spec(name) for name in ("fastembed", "onnxruntime"))


def usable_cores() -> int:
    """How many threads embed at once for someone who is waiting."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_WORKERS)


def model_folder() -> Path:
    """Where downloads go. fastembed's own choice is the temp folder, which does not last."""
    return Path(os.environ.get("FASTEMBED_CACHE_PATH") or cache_folder() / "models")


class Embedder:
    """Turns text into vectors. fastembed is imported on first use, and threads may share it."""

    def __init__(self, name: str | None) -> None:
        self.name = name or DEFAULT_MODEL
        self._folder = _folder_named(self.name)
        self._weights = _weights_in(self._folder) if self._folder else None
        self._model_id = _identity(self._weights) if self._weights else self.name.lower()
        self._prefixes = prefixes_for(self.name, self._folder)
        self.identity = f"{self._model_id} {self._prefixes.passage}".strip()
        """This differs between any two models whose vectors cannot be compared."""
        self.near_cosine = _DEFAULT_NEAR_COSINE if self.identity == DEFAULT_MODEL.lower() else None
        """The cosine from which two texts are related. Only the default model's was measured."""
        self._lock = threading.Lock()
        self._model: TextEmbedding | None = None

    @property
    def may_be_on_disk(self) -> bool:
        """A quick test, which spares importing fastembed where no model has been downloaded."""
        return bool(self._model or (can_embed() and (self._weights or _has_downloads())))

    def fetch(self, cancel: CancelToken) -> None:
        """Load the model, after downloading it if need be."""
        try:
            self._loaded()
        except GrepglassError as error:
            if error.kind is not ErrorKind.MODEL:
                raise
            _download(self.name, cancel)
            self._loaded()

    def embed_query(self, text: str) -> Floats:
        return _unit(next(iter(self._loaded().query_embed(self._prefixes.query + text))))

    def embed(self, text: str) -> Floats:
        """Embed one text. A batch is no faster, and a quantised vector changes with its batch."""
        return _unit(next(iter(self._loaded().passage_embed([self._prefixes.passage + text]))))

    def open(self, *, offline: bool) -> "TextEmbedding":
        """Load the model with fastembed, which downloads it unless `offline` is set."""
        # onnxruntime reads this when it is first imported, and otherwise reports to Microsoft.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from fastembed import TextEmbedding

        onnxruntime.disable_telemetry_events()
        with _REGISTRY:
            self._register()
        return TextEmbedding(
            self._model_id,
            cache_dir=str(model_folder()),
            threads=1,
            local_files_only=offline,
            specific_model_path=self._folder and str(self._folder),
        )

    def _loaded(self) -> "TextEmbedding":
        if not can_embed():
            raise GrepglassError(ErrorKind.BACKEND, NO_FASTEMBED)
        from loguru import logger

        with self._lock:
            if self._model is None:
                logger.disable("fastembed")  # It would write over the screen.
                try:
                    self._model = self.open(offline=True)
                except GrepglassError:
                    raise
                except Exception as error:  # onnxruntime's and tokenizers' have no narrower base.
                    raise self._load_error(error) from None
            return self._model

    def _register(self) -> None:
        """Add the default model, or the user's folder, to the models that fastembed knows."""
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if self._model_id in (m["model"].lower() for m in TextEmbedding.list_supported_models()):
            return
        if self._folder and self._weights:
            weights = self._weights.relative_to(self._folder).as_posix()
        elif self._model_id == DEFAULT_MODEL.lower():
            weights = _DEFAULT_WEIGHTS
        else:
            raise self._bad_setting("is neither a fastembed model nor a folder with an .onnx file")
        by_first_token = self._folder and _pools_by_first_token(self._folder)
        pooling = PoolingType.CLS if by_first_token else PoolingType.MEAN
        # For a folder, fastembed demands a source and a size but uses neither.
        source = ModelSource(hf=DEFAULT_MODEL)
        TextEmbedding.add_custom_model(
            self._model_id, pooling, True, source, _DEFAULT_DIMENSIONS, weights
        )

    def _load_error(self, error: Exception) -> GrepglassError:
        if self._folder:
            return self._bad_setting(f"could not be loaded: {error}")
        message = f"{self.name} is missing or damaged in {model_folder()}"
        return GrepglassError(ErrorKind.MODEL, message)

    def _bad_setting(self, problem: str) -> GrepglassError:
        message = f"{settings_file()}: embedding_model '{self.name}' {problem}"
        return GrepglassError(ErrorKind.SETTINGS, message)


def _has_downloads() -> bool:
    return any(model_folder().rglob("*.onnx"))


def _download(name: str, cancel: CancelToken) -> None:
    """In a child process, which can be killed, and whose progress bars stay off our screen."""
    # -P: the working folder is the user's project, and nothing in it may be imported.
    command = [sys.executable, "-P", "-m", "grepglass.search.semantic.download", name]
    done = run_unconfined(command, os.getcwd(), cancel)
    if done.status:
        said = done.stdout.decode(errors="replace").strip()
        reason = said or f"the download ended with status {done.status}"
        raise GrepglassError(ErrorKind.MODEL, f"could not download {name}: {reason}")


def _folder_named(name: str) -> Path | None:
    """A relative path starts at the settings file, never at the project that is searched."""
    folder = settings_file().parent / os.path.expanduser(name)
    return folder if os.path.isdir(folder) else None


def _weights_in(folder: Path) -> Path | None:
    found = [
        path for path in (*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")) if path.exists()
    ]
    return min(found, key=lambda path: (path.name != "model.onnx", path), default=None)


def _identity(weights: Path) -> str:
    status = weights.stat()
    return f"{os.fsencode(weights).hex()}-{status.st_size}-{status.st_mtime_ns}"


def _pools_by_first_token(folder: Path) -> bool:
    """sentence-transformers saves how a model pools; most take the mean."""
    config = folder / "1_Pooling" / "config.json"
    return config.is_file() and _POOLS_BY_FIRST_TOKEN.search(config.read_bytes()) is not None


def _unit(vector: np.ndarray) -> Floats:
    return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)
