"""The searches that Gemini CLI and its fork, Qwen Code, try in turn when ripgrep is missing."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from grepglass.search.backends.choice import GIT_GREP, GREP
from grepglass.search.backends.javascript import JAVASCRIPT
from grepglass.search.backends.matcher import Matcher, Pattern
from grepglass.search.harnesses.kit.path_globs import npm_glob, npm_walk_key
from grepglass.search.pipeline.behaviour import CaseSensitivity
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.searches import LineSearch
from grepglass.search.pipeline.selection import Selection
from grepglass.search.scope import git
from grepglass.search.scope.area import Links
from grepglass.search.scope.roots import as_prefix, is_under

Fallbacks = Mapping[Matcher, Mapping[str, Any]]
"""Each backend's changes to the tool's `Behaviour`, in the order that the backends are tried."""

SKIPPED_FOLDERS = ("node_modules/", ".git/", "bower_components/", ".svn/", ".hg/")

_GREP_SCOPE = replace(GREP.scope, excluded=SKIPPED_FOLDERS)


def fallbacks(*, grep_case: CaseSensitivity) -> Fallbacks:
    """git grep and JavaScript always ignore case. Whether grep does depends on the harness."""
    return {
        GIT_GREP: {"scope": None, "case": CaseSensitivity.INSENSITIVE, "order": Order.CODE_POINT},
        GREP: {"scope": _GREP_SCOPE, "case": grep_case, "order": Order.WALK},
        JAVASCRIPT: {
            "scope": replace(_GREP_SCOPE, links=Links.FILES, binary=True),
            "case": CaseSensitivity.INSENSITIVE,
            "order": Order.WALK,
        },
    }


def falling_back(context: Context, backend: Matcher, chain: Fallbacks) -> Context:
    """The same call, as one backend of the chain runs it."""
    return context.with_behaviour(backend=backend, **chain[backend])


def first_that_works(
    pattern: str, glob: str | None, folder: str, context: Context, chain: Fallbacks
) -> Selection[LineSearch]:
    """Search with the tool's backend, and with each later one for as long as the search fails."""
    backend, backends = context.behaviour.backend, list(chain)
    later = backends[backends.index(backend) + 1 :] if backend in backends else []
    if backend is not GIT_GREP or git.repository_of(folder):
        found = _search(pattern, glob, folder, context)
        if not (found.source.failure and later):
            return found
        context.sources.remove(found.source)
    return first_that_works(pattern, glob, folder, falling_back(context, later[0], chain), chain)


def _search(pattern: str, glob: str | None, folder: str, context: Context) -> Selection[LineSearch]:
    backend = context.behaviour.backend
    accepts = _glob_filter(glob, folder, backend) if glob else None
    found = context.grep(Pattern(pattern), context.area(folder, accepts=accepts))
    if backend is JAVASCRIPT and context.behaviour.order is Order.WALK:
        found.source.order_varies = len(set(map(os.path.dirname, found.paths))) > 1
        return found.ordered(npm_walk_key)
    return found


def _glob_filter(glob: str, folder: str, backend: Matcher | None) -> Callable[[str], bool]:
    """One argument is a pathspec to git, a base name to grep, and an anchored glob otherwise."""
    if backend is GIT_GREP:
        named = os.path.normpath(os.path.join(folder, glob))
        spec, base = named.removeprefix(as_prefix(folder)), as_prefix(folder)
        return lambda path: is_under(path, named) or fnmatchcase(path.removeprefix(base), spec)
    if backend is GREP:
        return lambda path: fnmatchcase(os.path.basename(path), glob)
    return npm_glob(glob, folder)
