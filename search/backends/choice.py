"""The four backends, in the order that they are tried."""

import sys

from grepglass.search.backends.git_grep import GitGrep
from grepglass.search.backends.grep import SystemGrep
from grepglass.search.backends.matcher import Matcher
from grepglass.search.backends.python import PythonWalker
from grepglass.search.backends.ripgrep import Ripgrep
from grepglass.search.backends.runner import find_program
from grepglass.search.errors import ErrorKind, GrepglassError

RIPGREP, GIT_GREP, GREP, PYTHON = Ripgrep(), GitGrep(), SystemGrep(), PythonWalker()
MATCHERS: dict[str, Matcher] = {m.name: m for m in (RIPGREP, GIT_GREP, GREP, PYTHON)}

INSTALL_RIPGREP = "brew install ripgrep" if sys.platform == "darwin" else "sudo apt install ripgrep"
NO_RIPGREP = f"ripgrep is not installed; to get it: {INSTALL_RIPGREP}"

_ALIASES = {"rg": "ripgrep", "git": "git-grep", "git grep": "git-grep"}


def first_available() -> Matcher:
    return next(matcher for matcher in MATCHERS.values() if matcher.available)


def why_unavailable(matcher: Matcher) -> str:
    """The backend's problem, with how to install ripgrep if that is what is missing."""
    if matcher is RIPGREP and not find_program(matcher.program):
        return NO_RIPGREP
    return matcher.problem or ""


def matcher_named(name: str) -> Matcher:
    if matcher := MATCHERS.get(_ALIASES.get(name, name)):
        return matcher
    message = f"there is no backend {name!r}; the backends are {', '.join(MATCHERS)}"
    raise GrepglassError(ErrorKind.BACKEND, message)
