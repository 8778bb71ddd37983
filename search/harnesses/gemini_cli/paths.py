"""The paths that Gemini CLI's tools refuse, and the ignore rules that it applies itself."""

import os
import re
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.ignore_rules import ExclusionTest, workspace_rules
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import Refusal
from grepglass.search.scope.area import Exclusion, Scope
from grepglass.search.scope.roots import as_prefix

IGNORE_FILES = (".geminiignore",)
IGNORE_RULES = Scope(
    dotfiles=True,
    dot_folders=True,
    ignore_files=(),
    root_ignore_files=IGNORE_FILES,
    excluded=(".git",),
    named_paths=False,
)
"""What Gemini calls ignored. It does not read `.ignore`, though ripgrep does."""

_BLOCKED_NAME = re.compile(
    r"\.git|node_modules|\.env(?:\.(?!(?:example|sample|template|dist)\Z).*)?|gha-creds-.*\.json",
    re.IGNORECASE,
)
_LONGEST_ODD_PATH = 20
_BLOCKED = Exclusion(Cause.EXCLUDED, Rule("the rule on .git, node_modules and env files"))
_SUSPICIOUS = Exclusion(Cause.EXCLUDED, Rule('the rule on paths that hold ... or "'))


def blocked(path: str, context: Context) -> Exclusion | None:
    """Why no file tool will touch this path, if none will."""
    # The harness tests the absolute path, but where the project lies here is not the agent's doing.
    inside = path.removeprefix(as_prefix(context.cwd)) if path != context.cwd else ""
    if ("..." in inside or '"' in inside) and len(path) > _LONGEST_ODD_PATH:
        return _SUSPICIOUS
    return _BLOCKED if any(map(_BLOCKED_NAME.fullmatch, inside.split("/"))) else None


def real_path(path: str, context: Context) -> str:
    """The path with its links resolved, unless they lead out of the roots."""
    real = context.roots.real_path(path)
    return real if context.roots.contains(real) else path


def allowed_path(typed: str | None, context: Context, *, resolves_links: bool = True) -> str:
    """Resolve a call's path, and refuse it if it is blocked."""
    path = context.resolve(typed)
    real = real_path(path, context)
    if exclusion := blocked(real, context):
        raise Refusal(ErrorKind.REFUSED, refusal_of(real, exclusion, context))
    return real if resolves_links else path


def refusal_of(path: str, exclusion: Exclusion, context: Context) -> str:
    """The message for a blocked path. It wrongly calls `node_modules` outside the workspace."""
    if exclusion is _SUSPICIOUS:
        return (
            "Invalid path: Path contains suspicious characters (double quotes or ellipses) and is "
            "too long to be a simple filename."
        )
    project = re.sub(r"[^a-z0-9]+", "-", os.path.basename(context.cwd).lower())
    return (
        f'Path not in workspace: Attempted path "{path}" resolves outside the allowed workspace '
        f"directories: {context.cwd} or the project temp directory: "
        f"{os.path.expanduser('~')}/.gemini/tmp/{project}"
    )


def ignore_test(switches: Args, scope: Scope, context: Context) -> ExclusionTest:
    """Apply a scope's ignore files, as the call's `respect_` switches turn them on or off.

    Where both kinds apply, a `!` in Gemini's own files brings back what git ignores.
    """
    by_git, by_gemini = switches.get("respect_git_ignore"), switches.get("respect_gemini_ignore")
    gitignore, names = (
        by_git if isinstance(by_git, bool) else scope.gitignore,
        scope.root_ignore_files,
    )
    if isinstance(by_gemini, bool):
        custom = tuple(name for name in names if name not in IGNORE_FILES)
        names = (*IGNORE_FILES, *custom) if by_gemini else custom
    scope = replace(
        scope,
        gitignore=gitignore,
        excluded=IGNORE_RULES.excluded if gitignore else (),
        root_ignore_files=names,
        root_ignore_files_win=IGNORE_FILES[0] in names,
    )
    return workspace_rules(scope, context)
