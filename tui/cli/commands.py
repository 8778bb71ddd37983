"""Finds and runs a subcommand. Each is a module here, imported only when it runs."""

import importlib
import os
import signal
import sys
from typing import NoReturn

import click

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.words import printable
from grepglass.tui.cli import loading

_APP = "app"
_SECTIONS = {
    "Every day": (_APP, "sessions", "audit", "report", "demo"),
    "Search as an agent does": ("grep", "find", "read", "search", "call", "ask"),
    "Find out what it misses": ("why", "compare", "blindspots", "profiles"),
    "Set up": ("doctor", "index", "mcp", "completion"),
}
_COMMANDS = [name for names in _SECTIONS.values() for name in names]
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_MOST_SECONDS_TO_STOP = 30
_GROUP_OPTIONS = ("-h", "--help", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for title, names in _SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            room = formatter.width - width - 4
            rows = [(n.ljust(width), c.get_short_help_str(room)) for n, c in commands.items() if c]
            with formatter.section(title):
                formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        with loading():
            command: click.Command = importlib.import_module(f".{cmd_name}", __package__).command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command named, open the app."""
        named = bool(args) and args[0] in (*self.list_commands(ctx), *_GROUP_OPTIONS)
        completing_a_command = ctx.resilient_parsing and not args
        if args and not named and not ctx.resilient_parsing:
            _refuse_misspelt_command(args[0])
        return super().parse_args(ctx, args if named or completing_a_command else [_APP, *args])


def _refuse_misspelt_command(word: str) -> None:
    if word.isalpha() and not os.path.lexists(word):
        from difflib import get_close_matches

        if close := get_close_matches(word, _COMMANDS, 1, cutoff=0.7):
            message = f"{word}: no such folder or command; did you mean `grepglass {close[0]}`?"
            raise GrepglassError(ErrorKind.MISSING, message)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="grepglass", message="%(package)s %(version)s")
def grepglass() -> None:
    """See what a coding agent's searches showed it, what they hid, and why.

    With no command, `grepglass [ROOT]...` opens the app; see `grepglass app --help`.
    Commands exit with 0 if they found something, 1 if not, and 2 on an error.
    """


def run() -> NoReturn:
    """Run the command line, and turn any failure into a message and an exit status."""
    if not (sys.stdin and sys.stdout):
        _fail("standard input or output is closed; use /dev/null for one that is not wanted")
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # As it is under nohup.
            signal.signal(number, _stop)
    try:
        status = grepglass.main(prog_name="grepglass", standalone_mode=False)
        sys.stdout.flush()
    except GrepglassError as error:
        _fail(error.message)
    except MemoryError:
        _fail("out of memory")
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(128 + signal.SIGINT)
    except OSError as error:
        # Python flushes the output again on its way out, and that must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(128 + signal.SIGPIPE)
        _fail(f"{error.filename or 'the output'}: {error.strerror or error}")
    except Exception:
        import traceback

        _fail(f"this is a bug:\n{traceback.format_exc()}")  # Python's own status would be 1.
    finally:
        _ignore_stop_signals()
    sys.exit(status if isinstance(status, int) else 0)


def _stop(number: int, _: object) -> NoReturn:
    """Unwind, so that child processes end and temporary folders go."""
    _ignore_stop_signals()
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def _ignore_stop_signals() -> None:
    """Let the tidying up finish. The alarm ends a process that is stuck in it."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    signal.alarm(_MOST_SECONDS_TO_STOP)


def _fail(message: str) -> NoReturn:
    try:
        click.echo(f"grepglass: {printable(message)}", err=True)
    except OSError:
        sys.stderr = None  # Otherwise Python would write again at exit, and change the status.
    sys.exit(2)
