"""Codex has no file tools: its agent searches and reads through one shell tool."""

from grepglass.search.harnesses.codex.shell import Budget, exec_command
from grepglass.search.harnesses.profile import Profile, Verification


def _profile(name: str, budget: Budget, summary: str) -> Profile:
    return Profile(
        name,
        "0.177.3",
        Verification.RECORDED,
        (exec_command(budget),),
        summary,
        word_unknown_tool=lambda call: f"unsupported call: {call.tool}",
    )


PROFILES = (
    _profile("codex", Budget(40_000, in_tokens=True), "a model in Codex's catalogue"),
    _profile("codex.unknown-model", Budget(10_000, in_tokens=False), "any other model"),
)
