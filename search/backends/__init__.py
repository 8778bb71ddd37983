"""The programs that search, behind one small interface."""

from grepglass.search.backends.choice import (
    MATCHERS,
    RIPGREP,
    first_available,
    why_unavailable,
)
from grepglass.search.backends.runner import Runner, run_on_terminal, run_unconfined
from grepglass.search.backends.sandbox import landlock_version

__all__ = [
    "MATCHERS",
    "RIPGREP",
    "Runner",
    "first_available",
    "landlock_version",
    "run_on_terminal",
    "run_unconfined",
    "why_unavailable",
]
