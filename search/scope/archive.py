"""Inflates a ZIP into a private folder, so that the rest of the engine sees a folder."""

import errno
import mimetypes
import os
import posixpath
import re
import stat
import tempfile
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.scope import archive_reader
from grepglass.search.scope.archive_names import entry_names, entry_time
from grepglass.search.scope.archive_reader import (
    SIZE_PROBLEMS,
    ArchiveReader,
    BudgetExceeded,
    can_inflate,
    is_encrypted,
)
from grepglass.search.scope.file_roles import is_prose
from grepglass.search.temporary import TemporaryFolder

_MAX_DEPTH = 100
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_IGNORE_SOURCES = (".git", ".jj", ".ignore", ".rgignore")
_REASONS = {
    "encrypted": "this entry is encrypted, so it was not opened",
    "nested-zip": "a ZIP inside the archive stays closed",
    "link": "this entry is a link, and links in an archive are not followed",
    "unsafe-name": "this entry's name cannot be placed inside the archive's folder",
    "macos-metadata": "this entry holds macOS metadata, not a file",
    "unknown-compression": "this entry is compressed by a method that grepglass cannot inflate",
    **{cause: f"this entry {why}, so it was left out" for cause, why in SIZE_PROBLEMS.items()},
}
_NAME_TAKEN = "duplicate-name"
_NOTHING_MISSING = {"nested-zip", "macos-metadata"}
"""A nested ZIP is there as a binary file, and a Mac unpacks its metadata into no file at all."""
_MEDIA_TYPES = mimetypes.MimeTypes().types_map[True]
_NAMES_IN_NOTICE = 5

_NamedEntry = tuple[zipfile.ZipInfo, str]


class ExtractedArchive:
    """An archive's entries in a temporary folder, which is removed on `close` or at exit."""

    def __init__(self) -> None:
        self._temporary = TemporaryFolder(_neutral_folder())
        self._skipped: list[tuple[str, str]] = []
        self._left_out: dict[str, str] = {}
        self.folder = self._temporary.path

    @property
    def skipped(self) -> Mapping[str, int]:
        """How many entries cannot be searched, by cause."""
        return self.skipped_under(self.folder)

    def skipped_under(self, path: str) -> Counter[str]:
        """The same, for the entries whose place is `path`, or is under it."""
        prefix = f"{path}/"
        return Counter(
            cause for name, cause in self._skipped if f"{self.folder}/{name}/".startswith(prefix)
        )

    @property
    def causes_of_missing_entries(self) -> set[str]:
        """The causes that kept out something which a search of the unpacked archive would meet."""
        return {cause for _, cause in self._skipped} - _NOTHING_MISSING

    @property
    def size_notice(self) -> str:
        """A sentence that names the entries that were left out for their size, if any were."""
        names = [name for name, cause in self._left_out.items() if cause in SIZE_PROBLEMS]
        if not names:
            return ""
        listed = ", ".join(names[:_NAMES_IN_NOTICE])
        if rest := len(names[_NAMES_IN_NOTICE:]):
            listed += f" and {rest:,} more"
        return f"Left out of the archive for size: {listed}."

    def refusal(self, name: str) -> GrepglassError | None:
        """Why the entry called `name` cannot be read, if it was left out."""
        if cause := self._left_out.get(name):
            return GrepglassError(ErrorKind.ARCHIVE, f"{name}: {_REASONS[cause]}")
        return None

    def close(self) -> None:
        self._temporary.close()

    def add(self, reader: ArchiveReader, entry: zipfile.ZipInfo, name: str) -> None:
        """Inflate one entry into the folder, or record why it is left out."""
        cause = _reason_to_leave_out(entry, name) or self._write(reader, entry, name)
        if cause is None and name.lower().endswith(".zip"):
            cause = "nested-zip"
        if cause is None or name.endswith("/"):
            return
        self._skipped.append((name, cause))
        if cause != _NAME_TAKEN:
            self._left_out[name] = cause

    def _write(self, reader: ArchiveReader, entry: zipfile.ZipInfo, name: str) -> str | None:
        """Place one entry, or give the cause that kept it out. No mode or owner is carried over."""
        target = Path(self.folder, name)
        try:
            if name.endswith("/"):
                target.mkdir(parents=True, exist_ok=True)
                return None
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.writelines(reader.chunks(entry, name))
        except BudgetExceeded as exceeded:
            target.unlink()
            return exceeded.cause
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            return _NAME_TAKEN
        except UnicodeEncodeError:
            return "unsafe-name"
        except OSError as error:
            if error.errno in (errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL):
                return "unsafe-name"
            raise
        os.utime(target, (entry_time(entry),) * 2)
        return None


def inflate(path: str, prefix: str | None = None) -> ExtractedArchive:
    """Inflate the ZIP at `path`, or only its folder `prefix`. Entries keep their whole names."""
    with ArchiveReader(path) as reader:
        entries = reader.entries()
        folder = _folder_form(prefix or "")
        named = zip(entries, map(_tidy, entry_names(entries)), strict=True)
        wanted = [(entry, name) for entry, name in named if _composed(name).startswith(folder)]
        if folder and not wanted:
            raise GrepglassError(ErrorKind.MISSING, f"{path}: the archive has no folder {prefix}")
        try:
            return _inflate_all(reader, wanted)
        except OSError as error:
            message = f"{path}: could not inflate into a temporary folder: {error.strerror}"
            raise GrepglassError(ErrorKind.ARCHIVE, message) from None


def _inflate_all(reader: ArchiveReader, wanted: list[_NamedEntry]) -> ExtractedArchive:
    inflated = ExtractedArchive()
    try:
        for entry, name in _in_reading_order(wanted):
            inflated.add(reader, entry, name)
    except BaseException:
        inflated.close()
        raise
    return inflated


def _in_reading_order(wanted: list[_NamedEntry]) -> list[_NamedEntry]:
    """Keep the archive's order if all of it should fit, and otherwise put the most useful first.

    Declared sizes only set the order. The budget counts the bytes that really come out.
    """
    small = [each for each in wanted if each[0].file_size <= archive_reader.MAX_ENTRY_BYTES]
    large = [each for each in wanted if each[0].file_size > archive_reader.MAX_ENTRY_BYTES]
    if sum(entry.file_size for entry, _ in small) > archive_reader.MAX_ARCHIVE_BYTES:
        small.sort(key=lambda each: (_priority(each[1]), each[0].file_size))
    return small + large


def _priority(name: str) -> int:
    """Documents and prose come first, and pictures, sound and video last."""
    if is_prose(name):
        return 0
    # Python's own table is used, since some systems take TypeScript's `.ts` for video.
    kind = _MEDIA_TYPES.get(posixpath.splitext(name)[1].lower(), "")
    return 2 if kind.startswith(("image/", "audio/", "video/")) else 1


def _reason_to_leave_out(entry: zipfile.ZipInfo, name: str) -> str | None:
    parts = name.split("/")
    if not name or _ABSOLUTE.match(name) or ".." in parts or "\0" in name:
        return "unsafe-name"
    if len(parts) > _MAX_DEPTH:
        return "unsafe-name"
    if "__MACOSX" in parts:
        return "macos-metadata"
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "link"
    if is_encrypted(entry):
        return "encrypted"
    return None if can_inflate(entry) else "unknown-compression"


def _tidy(name: str) -> str:
    """Without `./` and doubled slashes; a leading or trailing slash stays."""
    return re.sub(r"(?<=/)(\.?/)+|^(\./+)+(?=.)", "", name)


def _folder_form(prefix: str) -> str:
    parts = [part for part in re.split(r"[/\\]", _composed(prefix)) if part not in ("", ".")]
    return "".join(f"{part}/" for part in parts)


def _composed(name: str) -> str:
    # macOS stores é as two characters, and people type it as one.
    return unicodedata.normalize("NFC", name)


def _neutral_folder() -> str:
    """A folder for temporary files with no repository or ignore file above it, if there is one.

    ripgrep obeys those, and they have nothing to do with the archive.
    """
    usual = tempfile.gettempdir()
    for candidate in (usual, "/tmp", "/var/tmp"):
        real = Path(candidate).resolve()
        above = (folder / name for folder in (real, *real.parents) for name in _IGNORE_SOURCES)
        if os.access(real, os.W_OK) and not any(map(os.path.lexists, above)):
            return candidate
    return usual
