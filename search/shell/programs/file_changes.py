"""Programs that change files. They never run, but an audit reads their arguments as edits."""

from grepglass.search.shell.program import OutputFormat, Program
from grepglass.search.shell.syntax.flags import Grammar

_SILENT_UNLESS_ASKED = OutputFormat(fixed_text=lambda command: None if command.unlisted else "")


def _changer(name: str, flags: str, output: OutputFormat = _SILENT_UNLESS_ASKED) -> Program:
    return Program(name, flags=Grammar(flags), changes_files=lambda _: True, output=output)


PROGRAMS = (
    _changer("rm", "-r -R --recursive, -f --force, -d --dir"),
    _changer("rmdir", ""),
    _changer("mv", "-f --force"),
    _changer("cp", "-r -R --recursive, -a --archive, -f --force, -p"),
    _changer("mkdir", "-p --parents"),
    _changer("touch", ""),
    _changer("tee", "-a --append", OutputFormat(keeps_lines=lambda _: True)),
)
