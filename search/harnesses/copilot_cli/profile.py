"""Copilot CLI. The model's name decides what its search tool is called."""

from grepglass.search.harnesses.copilot_cli.bash import bash_tool
from grepglass.search.harnesses.copilot_cli.search import glob_tool, grep_tool
from grepglass.search.harnesses.copilot_cli.view import VIEW
from grepglass.search.harnesses.copilot_cli.wording import word_bad_argument
from grepglass.search.harnesses.profile import Profile, Verification


def _profile(name: str, grep_name: str, summary: str) -> Profile:
    return Profile(
        name,
        "1.0.102",
        Verification.RECORDED,
        (grep_tool(grep_name), glob_tool(grep_name), VIEW, bash_tool(grep_name)),
        summary,
        word_bad_argument=word_bad_argument,
    )


PROFILES = (
    _profile("copilot-cli", "grep", "as shipped"),
    _profile("copilot-cli.gpt", "rg", "with a GPT model, for which grep is called rg"),
)
