"""Runs a test once on each backend."""

import pytest

each_backend = pytest.mark.parametrize(
    "backend", [pytest.param("ripgrep", marks=pytest.mark.ripgrep), "git-grep", "grep", "python"]
)
ripgrep_scope = pytest.mark.parametrize(
    "backend", [pytest.param("ripgrep", marks=pytest.mark.ripgrep), "python"]
)


def places(rows):
    return [row.path if row.line is None else f"{row.path}:{row.line}" for row in rows]


def hidden_places(reply):
    """Each hidden result, with its cause."""
    return {place: group.cause for group in reply.groups for place in places(group.rows())}
