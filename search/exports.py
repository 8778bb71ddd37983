"""Lets a package's front export names whose modules are too slow to import at start-up."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any


def import_on_demand(package: str, exports: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """Make a `__getattr__` for the package, given the names that each of its modules exports."""
    modules = {name: module for module, names in exports.items() for name in names}

    def import_name(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{package}.{modules[name]}"), name)

    return import_name
