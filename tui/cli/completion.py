"""`grepglass completion`."""

import click
from click.shell_completion import get_completion_class

from grepglass.tui.cli.output import say


@click.command("completion", short_help="Print the completion script for your shell.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes grepglass's commands in your shell.

    \b
    bash:  eval "$(grepglass completion bash)"
    zsh:   eval "$(grepglass completion zsh)"
    fish:  grepglass completion fish | source
    """
    completion = get_completion_class(shell)
    assert completion
    say(completion(context.find_root().command, {}, "grepglass", "_GREPGLASS_COMPLETE").source())
