"""The files that a search asks about (its area), and its tool's rules on them (its scope)."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from grepglass.search.model import Cause, Rule

VCS_FOLDERS = (".git", ".svn", ".hg", ".bzr", ".jj", ".sl")
RIPGREP_IGNORE_FILES = (".rgignore", ".ignore")


class Links(StrEnum):
    """Which symbolic links a walk follows."""

    NONE = "none"
    FILES = "files"
    ALL = "all"


class Exclusion(NamedTuple):
    """Why a path is out of scope."""

    cause: Cause
    rule: Rule | None = None


@dataclass(frozen=True, slots=True)
class Scope:
    """The rules by which a tool skips files. The defaults are ripgrep's."""

    dotfiles: bool = False
    dot_folders: bool = False
    gitignore: bool = True
    """`.gitignore`, `.git/info/exclude` and the user's global ignore file."""
    require_git: bool = True
    """Whether those apply only inside a repository."""
    ignore_files: tuple[str, ...] = RIPGREP_IGNORE_FILES
    """Names that are read in every folder, strongest first."""
    root_ignore_files: tuple[str, ...] = ()
    """Names that are read in the first root alone, weaker than all the rest."""
    root_ignore_files_win: bool = False
    """Whether those are stronger than all the rest instead."""
    parent_ignore_files: bool = True
    """Whether ignore files above the searched folder count."""
    excluded: tuple[str, ...] = ()
    """Built-in globs, in ripgrep's syntax, that outrank the call's own."""
    excluded_by_default: tuple[str, ...] = ()
    """Built-in globs that the call's own outrank."""
    links: Links = Links.NONE
    max_size: int | None = None
    binary: bool = False
    """Whether binary files are searched as text."""
    nested_repositories: bool = True
    named_paths: bool = True
    """Whether a path that the call names is searched even though it is ignored."""


WITHOUT_IGNORE_FILES = Scope(gitignore=False, ignore_files=())
EVERYTHING = Scope(
    dotfiles=True, dot_folders=True, gitignore=False, ignore_files=(), links=Links.ALL, binary=True
)


@dataclass(frozen=True, slots=True)
class Area:
    """The files that a call asks about. What its filters leave out does not count as hidden."""

    cwd: str
    paths: tuple[str, ...] = ()
    """As the program gets them: absolute, or relative to `cwd`. With none, `cwd` is searched."""
    scope: Scope = Scope()
    globs: tuple[str, ...] = ()
    """ripgrep's `--glob`: rooted at `cwd`, and outranking ignore rules for what they match."""
    types: tuple[str, ...] = ()
    """ripgrep's `--type` names; with a leading `!`, `--type-not`."""
    only: str | None = None
    """A glob that only narrows, rooted at each searched folder."""
    accepts: Callable[[str], bool] | None = None
    """Any other filter, given an absolute path."""
    max_depth: int | None = None

    @property
    def has_filters(self) -> bool:
        return bool(self.globs or self.types or self.only or self.accepts)
