"""`git show REV:path`, which reads a file as it was at a commit."""

import os
import re

from grepglass.search.errors import ErrorKind
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.git import repository_of
from grepglass.search.scope.pages import PagedFile
from grepglass.search.scope.text import MAX_IN_MEMORY
from grepglass.search.shell.invocation import ErrorText, Execution, Invocation, unchanged_lines
from grepglass.search.shell.program import OutputFormat, Program
from grepglass.search.shell.programs.kit.git import (
    ERROR_NAMES,
    FATAL,
    in_its_folder,
    require_commit,
    run_git,
)
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed
from grepglass.search.words import size_text

_FILE_AT_A_COMMIT = re.compile(r"([\w$][^:\s]*):(.+)")


def _show(call: Invocation) -> Execution:
    call = in_its_folder(call)
    if not (repository := repository_of(call.cwd)):
        raise NotReplayed("git show needs the repository's history, which this tree lacks")
    if call.on_terminal and not call.command.has("--no-pager"):
        raise NotReplayed("on a terminal, git show would run a pager")
    for name in call.command.paths:  # git checks every name before it prints any file.
        _path_of(call, repository, name)
        if error := _missing_file_error(call, name):
            yield error
            return FATAL
    context = call.context
    for name in call.command.paths:
        if (done := run_git(call, "cat-file", "blob", name)).status:
            raise NotReplayed(f"{name} is not a file, or git cannot read it here")
        path = _path_of(call, repository, name)
        file = PagedFile(path, context.roots.display(path), done.stdout)
        lines = context.add(FileLines(context.roots, file, context.cancel))
        yield call.results(lines, unchanged_lines)
    return 0


def _path_of(call: Invocation, repository: str, name: str) -> str:
    """The file's place in the tree, which must be inside the roots."""
    typed = name.partition(":")[2]
    base = call.cwd if typed.startswith(("./", "../")) else repository
    return call.locate(os.path.normpath(os.path.join(base, typed)))


def _missing_file_error(call: Invocation, name: str) -> ErrorText | None:
    size = run_git(call, "cat-file", "-s", name)
    if not size.status:
        if int(size.stdout) > MAX_IN_MEMORY:
            raise NotReplayed(f"{name} is over the limit of {size_text(MAX_IN_MEMORY)}")
        return None
    require_commit(call, name.partition(":")[0])
    if not size.stderr.startswith("fatal: path "):
        raise NotReplayed(f"git failed here: {size.stderr.strip()}")
    return ErrorText(size.stderr, ErrorKind.MISSING)


def _names_only_files(command: ParsedCommand) -> bool:
    is_plain = bool(command.paths) and not command.has("--")
    return is_plain and all(map(_FILE_AT_A_COMMIT.fullmatch, command.paths))


def _check(command: ParsedCommand) -> None:
    if not _names_only_files(command):
        raise NotReplayed("git show is replayed only for a file at a commit, as in HEAD:path")


PROGRAMS = (
    Program(
        "git show",
        flags=Grammar("--no-color"),
        kind=lambda command: ToolKind.READ if _names_only_files(command) else None,
        run=_show,
        check=_check,
        output=OutputFormat(error_names=ERROR_NAMES),
    ),
)
