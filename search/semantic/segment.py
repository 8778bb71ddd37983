"""The keyword index of one batch of files. A segment is written once and never changed."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from grepglass.search.scope.definitions import defined_names
from grepglass.search.scope.file_roles import FileRole, is_prose, role_of
from grepglass.search.semantic.mentions import module_path
from grepglass.search.semantic.passages import cut_passages
from grepglass.search.semantic.postings import Integers, Postings, PostingsBuilder
from grepglass.search.semantic.terms import plain_words, raw_words, utf8, word_terms

Stamp = tuple[int, int, int]
"""A file's size, mtime and ctime. The ctime shows an edit that kept the other two."""

# Finishing a larger segment would keep the screen's thread waiting.
_FULL_BYTES = 20 << 20
_FULL_WORDS = 150_000
_POSTINGS = ("text", "names", "paths", "titles")
_ARRAYS = tuple(field.name for field in fields(Postings))


class IndexedFile(NamedTuple):
    """One version of one file."""

    path: str
    name: str
    """The path below its root."""
    stamp: Stamp
    digest: str = ""
    role: int = FileRole.SOURCE
    passages: int = 0
    skipped: str = ""
    """The cause for which a file has no passages."""
    reason: str = ""
    extracted: str = ""
    """The text of a PDF or DOCX, which is too slow to extract again for each snippet."""
    page_starts: Sequence[int] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """A batch of files, with the postings of each kind of text in them."""

    entries: list[IndexedFile]
    text: Postings
    names: Postings
    """What each passage defines."""
    paths: Postings
    titles: Postings
    """Each file's own name."""

    def to_bytes(self) -> bytes:
        arrays: dict[str, Integers] = {
            f"{kind}.{name}": getattr(getattr(self, kind), name)
            for kind in _POSTINGS
            for name in _ARRAYS
        }
        arrays["entries"] = np.frombuffer(json.dumps(self.entries).encode(), np.uint8)
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Segment":
        with np.load(io.BytesIO(data)) as arrays:
            rows = json.loads(arrays["entries"].tobytes())
            entries = [
                IndexedFile(path, name, tuple(stamp), *rest) for path, name, stamp, *rest in rows
            ]
            lists = (Postings(*(arrays[f"{k}.{name}"] for name in _ARRAYS)) for k in _POSTINGS)
            return cls(entries, *lists)


class SegmentBuilder:
    """Collects files until it is `full`, and then makes a `Segment` of them."""

    def __init__(self) -> None:
        self._entries: list[IndexedFile] = []
        self._size = 0
        self._text = PostingsBuilder(word_terms)
        self._names = PostingsBuilder(_name_terms)
        self._paths = PostingsBuilder(word_terms)
        self._titles = PostingsBuilder(word_terms)

    @property
    def full(self) -> bool:
        """Building takes many times a segment's size in memory, so each stays small."""
        return self._size >= _FULL_BYTES or self._text.distinct_words >= _FULL_WORDS

    def add(self, entry: IndexedFile, text: bytes) -> None:
        role = role_of(entry.name, text)
        is_code = role not in (FileRole.DATA, FileRole.TRANSLATION) and not is_prose(entry.name)
        spans = list(cut_passages(text, entry.page_starts))
        for start, end in spans:
            passage = text[start:end]
            self._text.add(raw_words(passage))
            self._names.add(defined_names(passage) if is_code else [])
        self._size += len(text)
        self._add_entry(entry._replace(digest=digest_of(text), role=role, passages=len(spans)))

    def skip(self, entry: IndexedFile, cause: str, reason: str) -> None:
        self._add_entry(entry._replace(skipped=cause, reason=reason))

    def finish(self) -> Segment:
        builders = (self._text, self._names, self._paths, self._titles)
        return Segment(self._entries, *(builder.finish() for builder in builders))

    def _add_entry(self, entry: IndexedFile) -> None:
        self._entries.append(entry)
        module = module_path(entry.name)
        self._paths.add(raw_words(utf8(" ".join(dict.fromkeys(module)))))
        self._titles.add([utf8(word) for word in plain_words(module[-1])])


def digest_of(text: bytes) -> str:
    return blake2b(text, digest_size=16).hexdigest()


def exact_name(name: str) -> str:
    """The term for a definition spelled exactly so."""
    return f"={name}"


def loose_name(name: str) -> str:
    """The term for a definition in any letter case, with or without underscores."""
    return f"~{name.replace('_', '').lower()}"


def _name_terms(name: bytes) -> list[str]:
    return [*word_terms(name), exact_name(name.decode()), loose_name(name.decode())]
