"""Tells a file that a sparse checkout leaves out from one that does not exist."""

import os

from grepglass.search.backends.git_grep import SAFE_GIT
from grepglass.search.backends.runner import Runner, find_program
from grepglass.search.model import Rule
from grepglass.search.scope.git import git_folders, repository_of

_SKIPPED_IN_THE_WORK_TREE = b"S "


def sparse_rule_for(path: str, runner: Runner) -> Rule | None:
    """The list of patterns that keeps this absolute path out of the folder, if git tracks it."""
    if os.path.lexists(path) or not (top := repository_of(path)) or not find_program("git"):
        return None
    patterns = os.path.join(git_folders(top)[0], "info", "sparse-checkout")
    if not os.path.isfile(patterns):
        return None
    argv = [*SAFE_GIT, "--literal-pathspecs", "ls-files", "-t", "--", path]
    listed = runner.unlogged().run(argv, runner.roots.cwd).stdout
    is_left_out = listed.startswith(_SKIPPED_IN_THE_WORK_TREE)
    return Rule(runner.roots.display(patterns)) if is_left_out else None
