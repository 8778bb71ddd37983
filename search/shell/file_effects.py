"""What a program does to the files that it is given. Paths are as typed, and may be globs."""

from typing import NamedTuple


class Removes(NamedTuple):
    path: str


class CopiesTo(NamedTuple):
    """It copies or moves `source` to `path`, or into it if that is a folder."""

    path: str
    source: str
    is_move: bool


class SavesInput(NamedTuple):
    """It writes what it reads from its input, as `tee` does."""

    path: str
    appends: bool


class Touches(NamedTuple):
    """It makes an empty file, unless there is one."""

    path: str


class EditsWithSed(NamedTuple):
    path: str
    argv: tuple[str, ...] | None
    """A sed that makes the same edit as a filter. It is None if that might not be safe."""


FileEffect = Removes | CopiesTo | SavesInput | Touches | EditsWithSed
