"""A team's own profile: a TOML file that extends another and changes its settings."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from grepglass.search.backends.choice import matcher_named
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.pipeline.behaviour import CaseSensitivity
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import LARGEST_NUMBER
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.area import Links, Scope
from grepglass.search.scope.globs import checked_glob
from grepglass.search.settings import check_keys, config_folder, read_toml

FORMAT_VERSION = 1

Lookup = Callable[[str], Profile | None]

_LIST_CAPS: dict[str, type] = {"limit": int, "output_limit": int}
_CAPS = _LIST_CAPS | {"line_limit": int}
_SCOPE: dict[str, type] = {
    **dict.fromkeys(("dotfiles", "gitignore", "require_git", "binary"), bool),
    **dict.fromkeys(("ignore_files", "excluded"), list),
    "links": str,
    "max_size": int,
}
_SEARCH = _LIST_CAPS | {"order": str, "backend": str, "case": str} | _SCOPE
_KEYS = {
    ToolKind.GREP: _CAPS | _SEARCH | {"line_base": int},
    ToolKind.FIND: _SEARCH,
    ToolKind.LIST: _LIST_CAPS | {"order": str} | _SCOPE,
    ToolKind.READ: _CAPS | {"line_base": int},
    ToolKind.SHELL: _CAPS,
}


def profiles_folder() -> Path:
    return config_folder() / "profiles"


def custom_names() -> list[str]:
    return sorted(path.stem for path in profiles_folder().glob("*.toml"))


def load_custom(name: str, built_in: Lookup, extending: tuple[Path, ...] = ()) -> Profile | None:
    """Load a profile by name or path. `extending` holds the files that led here, to stop a loop."""
    if not (path := _locate(name, extending[-1].parent if extending else Path())):
        return None
    if path in extending:
        raise GrepglassError(ErrorKind.PROFILE, f"{path}: it extends itself")
    table = read_toml(path, ErrorKind.PROFILE, FORMAT_VERSION)
    try:
        texts = dict.fromkeys(("extends", "name", "summary"), str)
        check_keys(table, texts | dict.fromkeys(_KEYS, dict))
        parent = table.get("extends", "default")
        if not (base := built_in(parent) or load_custom(parent, built_in, (*extending, path))):
            raise ValueError(f"'extends' names {parent!r}, and there is no such profile")
        return _extended(base, table, path.stem)
    except ValueError as problem:
        raise GrepglassError(ErrorKind.PROFILE, f"{path}: {problem}") from None


def _locate(name: str, beside: Path) -> Path | None:
    if "\0" in name:
        return None
    if name.endswith(".toml") or os.sep in name:
        return Path(os.path.realpath(beside / os.path.expanduser(name)))
    folders = [profiles_folder()] if beside == Path() else [profiles_folder(), beside]
    return next(filter(os.path.isfile, (folder / f"{name}.toml" for folder in folders)), None)


def _extended(base: Profile, table: dict[str, Any], stem: str) -> Profile:
    for kind, keys in _KEYS.items():
        if kind in table and not base.tool(kind):
            raise ValueError(f"'{kind}' changes a tool that {base.name} does not have")
        check_keys(table.get(kind, {}), keys, f"{kind}.")
    return replace(
        base,
        name=table.get("name", stem),
        evidence=Verification.CUSTOM,
        earlier_tools=(),
        pinned=base.pinned | {(kind, key) for kind in _KEYS for key in table.get(kind, {})},
        summary=table.get("summary", f"extends {base.name}"),
        tools=tuple(_with_settings(tool, table.get(tool.kind, {})) for tool in base.tools),
    )


def _with_settings(tool: Tool, given: dict[str, Any]) -> Tool:
    values = {key: _checked_value(f"{tool.kind}.{key}", value) for key, value in given.items()}
    # A shell's output is cut in its harness's own way, so a cap can be moved but not added.
    for key in values:
        if tool.kind is ToolKind.SHELL and getattr(tool.behaviour, key) is None:
            raise ValueError(f"'shell.{key}' would do nothing: {tool.name} has no such cap")
    scope = {key: values.pop(key) for key in _SCOPE if key in values}
    if "backend" in values:
        values["stands_in_for"] = ""
    behaviour = replace(tool.behaviour, **values)
    if scope:
        behaviour = replace(behaviour, scope=_with_scope_changes(behaviour.effective_scope, scope))
    return replace(tool, behaviour=behaviour)


def _with_scope_changes(scope: Scope, changes: dict[str, Any]) -> Scope:
    if "dotfiles" in changes:
        changes["dot_folders"] = changes["dotfiles"]
    if "excluded" in changes:
        changes["excluded"] += scope.excluded
    return replace(scope, **changes)


def _checked_value(key: str, value: Any) -> Any:
    name = key.partition(".")[2]
    if choices := {"order": Order, "case": CaseSensitivity, "links": Links}.get(name):
        if value not in list(choices):
            raise ValueError(f"'{key}' must be one of {', '.join(choices)}, not {value!r}")
        return choices(value)
    if name == "line_base" and value not in (0, 1):
        raise ValueError(f"'{key}' must be 0 or 1, not {value}")
    if name in (*_CAPS, "max_size") and not 1 <= value <= LARGEST_NUMBER:
        raise ValueError(f"'{key}' must be from 1 to {LARGEST_NUMBER:,}, not {value}")
    if isinstance(value, list) and not all(isinstance(item, str) and item for item in value):
        raise ValueError(f"'{key}' must be a list of names, not {value!r}")
    try:
        if name == "excluded":
            for glob in value:
                checked_glob(glob)
        return matcher_named(value) if name == "backend" else _frozen(value)
    except GrepglassError as error:
        raise ValueError(f"'{key}': {error.message}") from None


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
