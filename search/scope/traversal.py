"""What a walk of an area found."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any

from grepglass.search.scope.stamps import WatchedPaths


class EntryKinds(Flag):
    """What a listing holds."""

    FILES = auto()
    FOLDERS = auto()
    LINKS = auto()
    """Links as entries of their own, whatever they lead to."""
    ALL = FILES | FOLDERS | LINKS


@dataclass(slots=True)
class Traversal:
    """What a walk of an area found. Calls share it while the tree is unchanged, so only read it."""

    entries: list[str] = field(default_factory=list)
    """The paths that pass the call's filters, in walk order, and then those in `unfollowed`."""
    unfollowed: dict[str, str] = field(default_factory=dict)
    """For each entry that only an unfollowed link leads to: its shortest route, by real path."""
    folders: set[str] = field(default_factory=set)
    skipped: Counter[str] = field(default_factory=Counter)
    dotfiles: list[str] = field(default_factory=list)
    """Every dotfile that was met, whatever the filters say. Ignore files are among them."""
    metadata: dict[tuple[str, str], bool] = field(default_factory=dict)
    """Whether each `.git` or the like was left out, by its searched folder and its own path."""
    watched: WatchedPaths = field(default_factory=WatchedPaths)
    derived: dict[Hashable, tuple[WatchedPaths, Any]] = field(default_factory=dict)
    """Results that hold for as long as these entries do, each with what else it depends on."""
    hints: dict[Hashable, Any] = field(default_factory=dict)
    """Results that only help to choose a quick method, and so need not be up to date."""
