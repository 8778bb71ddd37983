"""Grok Build, as shipped and with `respect_gitignore` set."""

from dataclasses import replace

from grepglass.search.harnesses.grok_build import wording
from grepglass.search.harnesses.grok_build.grep import GREP
from grepglass.search.harnesses.grok_build.list_dir import LIST_DIR
from grepglass.search.harnesses.grok_build.read import READ_FILE
from grepglass.search.harnesses.grok_build.terminal import TERMINAL
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Scope

_MAIN = Profile(
    "grok-build",
    "1.0.41",
    Verification.RECORDED,
    (GREP, LIST_DIR, READ_FILE, TERMINAL),
    "as shipped",
    word_bad_argument=wording.bad_argument,
    word_unknown_tool=wording.unknown_tool,
)
_READABLE = Scope(dotfiles=True, dot_folders=True, ignore_files=(), named_paths=False)

PROFILES = (
    _MAIN,
    _MAIN.with_behaviour(
        {
            ToolKind.LIST: {"scope": replace(LIST_DIR.behaviour.effective_scope, gitignore=True)},
            ToolKind.READ: {"scope": _READABLE},
        },
        name="grok-build.respect-gitignore",
        summary="list_dir and read_file obey .gitignore",
    ),
)
