"""Which function replays each program."""

from grepglass.search.shell.programs import builtins, filters, git, reading
from grepglass.search.shell.programs.find import find
from grepglass.search.shell.programs.grep import grep
from grepglass.search.shell.programs.ls import ls
from grepglass.search.shell.programs.ripgrep import ripgrep
from grepglass.search.shell.programs.sed import sed
from grepglass.search.shell.programs.xargs import xargs
from grepglass.search.shell.run import Program

PROGRAMS: dict[str, Program] = {
    "rg": ripgrep,
    "grep": grep,
    "git grep": git.grep,
    "git ls-files": git.ls_files,
    "find": find,
    "ls": ls,
    "cat": filters.cat,
    "nl": reading.nl,
    "head": reading.head,
    "tail": reading.tail,
    "sed": sed,
    "wc": filters.wc,
    "sort": filters.sort,
    "uniq": filters.uniq,
    "cut": filters.cut,
    "tr": filters.tr,
    "xargs": lambda run: xargs(run, PROGRAMS),
    "echo": builtins.echo,
    "printf": builtins.printf,
    "pwd": builtins.pwd,
    **dict.fromkeys(("true", "false", ":", "test", "["), builtins.condition),
}
