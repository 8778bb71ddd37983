"""Puts a flat series of commands, redirections and operators together as a script."""

from collections.abc import Iterable

from grepglass.search.shell.syntax.nodes import (
    NotReplayed,
    Pipeline,
    Redirect,
    Script,
    SimpleCommand,
    Stage,
    Word,
)

NOT_UNDERSTOOD = "the line is not valid bash, or not in a form that we can read"

SyntaxToken = Stage | Redirect | Word | str
"""A string is an operator or a newline. A word or a redirection extends the command before it."""


def assemble(tokens: Iterable[SyntaxToken]) -> Script:
    """Raises `NotReplayed` if the tokens are in no order that a shell accepts."""
    script: list[Pipeline] = []
    operator: str | None = ";"
    for token in tokens:
        if isinstance(token, str):
            if token == "&" and script:
                _replace_last_stage(script, _in_background(script[-1].stages[-1]))
            operator = (operator or ";") if token in ("\n", "&") else token
        elif isinstance(token, Redirect | Word):
            if operator:
                raise NotReplayed("a redirection before its command is not modelled")
            _replace_last_stage(script, _extended(script[-1].stages[-1], token))
        elif operator == "|" and script:
            script[-1] = script[-1]._replace(stages=(*script[-1].stages, token))
            operator = None
        elif operator:
            script.append(Pipeline((token,), operator))
            operator = None
        else:
            raise NotReplayed(NOT_UNDERSTOOD)
    return tuple(script)


def _replace_last_stage(script: list[Pipeline], stage: Stage) -> None:
    script[-1] = script[-1]._replace(stages=(*script[-1].stages[:-1], stage))


def _in_background(stage: Stage) -> Stage:
    return stage._replace(refusal=stage.refusal or "it runs a command in the background")


def _extended(stage: Stage, token: Redirect | Word) -> Stage:
    span = stage.span[0], token.span[1]
    if isinstance(token, Redirect):
        return stage._replace(redirects=(*stage.redirects, token), span=span)
    if not isinstance(stage, SimpleCommand):
        raise NotReplayed(NOT_UNDERSTOOD)
    return stage._replace(words=(*stage.words, token), span=span)
