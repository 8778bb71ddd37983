"""Makes the behaviour table from the profiles themselves. `?` marks an unverified cell."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.area import Links

_SEARCHES = (ToolKind.GREP, ToolKind.FIND)
_WALKS = (*_SEARCHES, ToolKind.LIST)


def _backend(behaviour: Behaviour) -> str:
    ours = behaviour.backend.name if behaviour.backend else "first present"
    return f"{behaviour.stands_in_for} ({ours})" if behaviour.stands_in_for else ours


def _skips(behaviour: Behaviour) -> str:
    scope = behaviour.effective_scope
    rules = {
        "gitignored": scope.gitignore,
        "dotfiles": not scope.dotfiles,
        "dot folders": scope.dotfiles and not scope.dot_folders,
        "links": scope.links is Links.NONE,
        "large": scope.max_size is not None,
        "built-in": bool(scope.excluded or scope.excluded_by_default),
    }
    return ", ".join(name for name, applies in rules.items() if applies) or "nothing"


def _number(value: int | None) -> str:
    return "none" if value is None else f"{value:,}"


def _yes_or_no(value: bool | None) -> str:
    return {None: "-", True: "yes", False: "no"}[value]


_COLUMNS: dict[str, tuple[Iterable[ToolKind], Callable[[Behaviour], str]]] = {
    "backend": (_SEARCHES, _backend),
    "scope": (_WALKS, _skips),
    "case": (_SEARCHES, lambda b: b.case.value),
    "order": (_WALKS, lambda b: b.order.value),
    "limit": (ToolKind, lambda b: _number(b.limit)),
    "line_limit": ((ToolKind.GREP, ToolKind.READ, ToolKind.SHELL), lambda b: _number(b.line_limit)),
    "output_limit": (ToolKind, lambda b: _number(b.output_limit)),
    "line_base": ((ToolKind.GREP, ToolKind.READ), lambda b: str(b.line_base)),
    "says_cap": (ToolKind, lambda b: _yes_or_no(b.says_cap)),
    "says_total": (ToolKind, lambda b: _yes_or_no(b.says_total)),
}


def behaviour_of(profile: Profile, tool: Tool) -> dict[str, str]:
    """The cells that apply to the tool's kind, by the name of the setting."""
    is_from_source_alone = profile.evidence is Verification.SOURCE
    unverified = _COLUMNS if is_from_source_alone else tool.behaviour.unverified
    return {
        name: cell(tool.behaviour) + ("?" if name in unverified else "")
        for name, (kinds, cell) in _COLUMNS.items()
        if tool.kind in kinds
    }


def profile_json(profile: Profile) -> dict[str, Any]:
    return {
        "name": profile.name,
        "version": profile.version or None,
        "evidence": profile.evidence.value,
        "summary": profile.summary,
        "tools": list(_tools(profile)),
    }


def _tools(profile: Profile) -> Iterator[dict[str, Any]]:
    for tool in profile.tools:
        yield {
            "name": tool.name,
            "kind": tool.kind.value,
            "offered": tool.offered,
            "arguments": [param.name for param in tool.params],
            "behaviour": behaviour_of(profile, tool),
        }
