"""Gemini CLI, with ripgrep and without. Its npm package ships none, so many users have none."""

from dataclasses import replace

from grepglass.search.harnesses.gemini_cli.additions import cut_large_reply
from grepglass.search.harnesses.gemini_cli.fallback_grep import without_ripgrep
from grepglass.search.harnesses.gemini_cli.grep import GREP_SEARCH
from grepglass.search.harnesses.gemini_cli.listing import GLOB, LIST_DIRECTORY
from grepglass.search.harnesses.gemini_cli.read import READ_FILE
from grepglass.search.harnesses.gemini_cli.settings import SETTINGS
from grepglass.search.harnesses.gemini_cli.shell import RUN_SHELL_COMMAND
from grepglass.search.harnesses.kit.arguments import reject_nulls
from grepglass.search.harnesses.kit.wording import schema_error
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.pipeline.tool import Tool


def _profile(name: str, grep: Tool, summary: str) -> Profile:
    tools = (grep, GLOB, LIST_DIRECTORY, READ_FILE, RUN_SHELL_COMMAND)
    return Profile(
        name,
        "0.72.0",
        Verification.RECORDED,
        tuple(replace(tool, prepare=reject_nulls) for tool in tools),
        summary,
        word_bad_argument=schema_error,
        settings=SETTINGS,
        finish=cut_large_reply,
    )


PROFILES = (
    _profile("gemini-cli", GREP_SEARCH, "with ripgrep"),
    _profile(
        "gemini-cli.git-grep", without_ripgrep(GREP_SEARCH), "without ripgrep, from git grep on"
    ),
)
