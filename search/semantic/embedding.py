"""Embeds the files that lack vectors, on worker threads."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain

from more_itertools import chunked

from grepglass.search.cancel import CancelToken
from grepglass.search.scope.file_roles import is_prose
from grepglass.search.semantic.embedder import Embedder
from grepglass.search.semantic.model_input import card_text, passage_text
from grepglass.search.semantic.passages import cut_passages
from grepglass.search.semantic.segment import IndexedFile
from grepglass.search.semantic.sources import current_text
from grepglass.search.semantic.vectors import Stage, Vectors, pack

_SAVE_EVERY_SECONDS = 1.0
_FILES_QUEUED = 500
"""Each queued file is a dozen objects, which every full garbage collection must visit."""


def embed_files(
    pending: Mapping[str, IndexedFile],
    stage: Stage,
    embedder: Embedder,
    vectors: Vectors,
    *,
    workers: int,
    cancel: CancelToken,
    progress: Callable[[int, int], object],
) -> None:
    """Embed the `pending` files, source files first. Finished work is saved even on a cancel."""
    keys = sorted(pending, key=lambda key: (pending[key].role, pending[key].path))
    sizes = {key: 1 if stage is Stage.CARDS else pending[key].passages for key in keys}
    done, total, saved_at = 0, sum(sizes.values()), time.monotonic()
    unsaved: dict[str, bytes] = {}
    stop = CancelToken()
    with ExitStack() as cleanup:
        cleanup.callback(lambda: vectors.add(unsaved))
        pool = ThreadPoolExecutor(workers, "embed")
        cleanup.callback(pool.shutdown, cancel_futures=True)
        cleanup.callback(stop.cancel)  # Ctrl-C reaches this thread only.
        cleanup.enter_context(cancel.on_cancel(stop.cancel))
        progress(done, total)
        results = chain.from_iterable(
            pool.map(lambda key: _embedded(pending[key], stage, embedder, stop), batch)
            for batch in chunked(keys, _FILES_QUEUED)
        )
        for key, packed in zip(keys, results, strict=True):
            if packed:
                unsaved[key] = packed
            done += sizes[key]
            if done == total or time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                vectors.add(unsaved)
                unsaved, saved_at = {}, time.monotonic()
            progress(done, total)


def _embedded(
    entry: IndexedFile, stage: Stage, embedder: Embedder, stop: CancelToken
) -> bytes | None:
    stop.check()
    if (text := current_text(entry)) is None:
        return None
    if stage is Stage.CARDS:
        return pack([embedder.embed(card_text(entry.name, text))])
    found, prose = [], is_prose(entry.name)
    for start, end in cut_passages(text, entry.page_starts):
        stop.check()
        found.append(embedder.embed(passage_text(text[start:end], prose=prose)))
    return pack(found)
