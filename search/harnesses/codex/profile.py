"""Codex has no file tools: its agent searches and reads through one shell tool."""

from grepglass.search.harnesses.codex.settings import SETTINGS
from grepglass.search.harnesses.codex.shell import OutputBudget, exec_command
from grepglass.search.harnesses.profile import Profile, Verification


def _profile(name: str, budget: OutputBudget, summary: str) -> Profile:
    return Profile(
        name,
        "0.177.3",
        Verification.RECORDED,
        (exec_command(budget),),
        summary,
        settings=SETTINGS,
        word_unknown_tool=lambda call: f"unsupported call: {call.tool}",
    )


PROFILES = (
    _profile("codex", OutputBudget(40_000, in_tokens=True), "a model in Codex's catalogue"),
    _profile("codex.unknown-model", OutputBudget(10_000, in_tokens=False), "any other model"),
)
