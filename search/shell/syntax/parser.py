"""Reads a command line with tree-sitter-bash, and keeps only the forms that we replay."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from grepglass.search.model import Span
from grepglass.search.shell.syntax.nodes import (
    Assignment,
    Branch,
    Group,
    Loop,
    NotReplayed,
    Pipeline,
    Redirect,
    Route,
    Script,
    SimpleCommand,
    Stage,
    Word,
)
from grepglass.search.shell.syntax.quoting import parts_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_COMMAND_LENGTH = 30_000
MAX_NESTING = 20

_Token = Stage | Redirect | Word | str

_FLATTENED = ("list", "pipeline", "redirected_statement")
_OPERATORS = ("&&", "||", "|", ";")
_BRANCH_ENDS = ("elif_clause", "else_clause", "fi")
_SKIPPED = ("comment", "(", ")", "{", "}", "do", "done")
_REASONS = {
    "&": "it runs a command in the background",
    "heredoc_redirect": "a here-document is not modelled",
    "herestring_redirect": "a here-string is not modelled",
    "variable_assignment": "it sets a variable",
    "variable_assignments": "it sets variables",
    "negated_command": "! is not modelled",
}
_ROUTES = {
    ">/dev/null": (Route.OUT_TO_NULL,),
    "2>/dev/null": (Route.ERRORS_TO_NULL,),
    "&>/dev/null": (Route.OUT_TO_NULL, Route.ERRORS_TO_NULL),
    "2>&1": (Route.ERRORS_TO_OUT,),
}
_OWN_VARIABLE = re.compile(r"[a-z]\w*|[A-Z]|FILES?|DIR|ROOT|BASE|SRC|PATTERN", re.ASCII)
"""Names that mean nothing to bash or to a program, unlike PATH, IFS and LC_ALL."""
_BLANK = re.compile(r"(?:[ \t]|\\\n)*")
_BETWEEN_COMMANDS = re.compile(r"(?:[ \t\n]|\\\n)*")
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_NOT_UNDERSTOOD = "the line is not valid bash, or not in a form that we can read"


def parse(text: str) -> Script:
    """Raises `NotReplayed` for any form that is not in our tree."""
    return _Reader(text).whole()


def skim(text: str) -> list[list[str]]:
    """Each command's words, roughly, with its operators and redirections, whatever the line holds.

    A command that reads a pipe starts with `|`.
    """
    source = text[:MAX_COMMAND_LENGTH].encode(errors="replace")
    found, waiting = [], [_tree(source)]
    while waiting:
        node = waiting.pop()
        if node.type in ("command", "file_redirect", "heredoc_redirect"):
            piped = source[: node.start_byte].rstrip()[-2:]
            words = (n.text or b"" for n in node.children if n.type != "variable_assignment")
            lead = ["|"] * (piped.endswith(b"|") and piped != b"||")
            found.append([*lead, *(word.decode(errors="replace") for word in words)])
        else:
            waiting += reversed(node.children)
    return found


def _tree(source: bytes) -> "Node":
    from tree_sitter import Parser

    return Parser(_bash()).parse(source).root_node


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


class _Reader:
    """The grammar binds a redirection more loosely than bash does, so lists are read flat."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_COMMAND_LENGTH:
            raise NotReplayed(f"the line is over the limit of {MAX_COMMAND_LENGTH:,} characters")
        if _UNREADABLE.search(text):
            raise NotReplayed("the line holds a NUL, or is not valid Unicode")
        self._text = text
        starts = accumulate((len(character.encode()) for character in text), initial=0)
        self._places = {start: place for place, start in enumerate(starts)}
        self._depth = 0

    def whole(self) -> Script:
        root = _tree(self._text.encode())
        if root.has_error:
            raise NotReplayed(_NOT_UNDERSTOOD)
        return self._script_of(root.children, (0, len(self._text)))

    def _script(self, parent: "Node") -> Script:
        return self._script_of(parent.children, self._span(parent))

    def _script_of(self, nodes: list["Node"], span: Span) -> Script:
        self._descend()
        script = _assembled(self._tokens(nodes, *span))
        self._depth -= 1
        return script

    def _tokens(self, nodes: list["Node"], place: int, end: int) -> Iterator[_Token]:
        for node in _flattened(nodes):
            start, stop = self._span(node)
            if "\n" in self._gap(place, start, _BETWEEN_COMMANDS).replace("\\\n", ""):
                yield "\n"
            place = stop
            if node.type == "comment" and self._text[start - 1 : start].strip(" \t\n;"):
                raise NotReplayed(_NOT_UNDERSTOOD)
            if node.type not in _SKIPPED:
                yield from self._read(node)
        self._gap(place, end, _BETWEEN_COMMANDS)

    def _read(self, node: "Node") -> Iterable[_Token]:
        span = self._span(node)
        if node.type in _OPERATORS:
            return [node.type]
        if node.type == "|&":
            return [Redirect(Route.ERRORS_TO_OUT, Word((), span), span), "|"]
        if node.type == "if_statement":
            return [self._branch(node.children)]
        if node.type == "variable_assignment":
            return [self._assignment(span)]
        if node.type == "command":
            return self._command(node)
        if node.type == "file_redirect":
            return self._redirect(node)
        if node.type in ("subshell", "compound_statement") and node.children[0].type in "({":
            return [Group(self._script(node), node.type == "subshell", span)]
        if node.type == "for_statement":
            return [self._loop(node)]
        if node.type == "test_command" and node.children[0].type == "[":
            words = re.finditer(r"[^ \t]+", self._text[slice(*span)])
            return [
                SimpleCommand(
                    tuple(self._word(span[0] + w.start(), span[0] + w.end()) for w in words), span
                )
            ]
        opening = self._text[slice(*span)].split(maxsplit=1)[:1]
        raise NotReplayed(_REASONS.get(node.type, f"{''.join(opening)} is not modelled"))

    def _command(self, node: "Node") -> list[_Token]:
        for child in node.children:
            if child.type in _REASONS:
                raise NotReplayed(_REASONS[child.type])
        return [SimpleCommand(self._words(node.children), self._span(node))]

    def _redirect(self, node: "Node") -> list[_Token]:
        """Words that follow the target belong to the command."""
        targets = node.children_by_field_name("destination")
        if not targets:
            raise NotReplayed("closing a stream is not modelled")
        target, *rest = self._words(targets)
        span = self._span(node)[0], target.span[1]
        operator = self._text[span[0] : target.span[0]].strip()
        spelling = operator.removeprefix("1").replace(">>", ">") + target.text
        routes = (Route.FROM_FILE,) if operator == "<" else _ROUTES.get(spelling)
        if not routes:
            fault = "is not modelled" if operator.endswith("&") else "would write a file"
            raise NotReplayed(f"{self._text[slice(*span)]} {fault}")
        return [*(Redirect(route, target, span) for route in routes), *rest]

    def _loop(self, node: "Node") -> Loop:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = self._words(node.children_by_field_name("value"))
        if not (variable and body and values and node.children[0].type == "for"):
            raise NotReplayed("this kind of loop is not modelled")
        name = _own_variable(self._text[slice(*self._span(variable))])
        return Loop(name, values, self._script(body), self._span(node))

    def _branch(self, nodes: list["Node"]) -> Branch:
        """`nodes` start at an `if` or an `elif`, and run to the `fi`."""
        kinds = [node.type for node in nodes]
        then = kinds.index("then")
        end = next(place for place, kind in enumerate(kinds) if kind in _BRANCH_ENDS)

        def between(first: int, last: int, own: list["Node"]) -> Script:
            span = self._span(own[first])[1], self._span(own[last])[0]
            return self._script_of(own[first + 1 : last], span)

        rest, otherwise = [*nodes[end].children, *nodes[end + 1 :]], Script()
        if kinds[end] == "else_clause":
            otherwise = between(0, len(rest) - 1, rest)
        elif kinds[end] == "elif_clause":
            self._descend()
            otherwise = (Pipeline((self._branch(rest),)),)
            self._depth -= 1
        span = self._span(nodes[0])[0], self._span(nodes[-1])[1]
        return Branch(between(0, then, nodes), between(then, end, nodes), otherwise, span)

    def _assignment(self, span: Span) -> Assignment:
        name = _own_variable(self._text[slice(*span)].partition("=")[0])
        return Assignment(name, self._word(span[0] + len(name) + 1, span[1]), span)

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise NotReplayed(f"groups are nested more than {MAX_NESTING} deep")

    def _words(self, nodes: Iterable["Node"]) -> tuple[Word, ...]:
        """The grammar splits some words that bash does not."""
        spans: list[Span] = []
        for start, stop in map(self._span, nodes):
            if spans and not self._gap(spans[-1][1], start, _BLANK).replace("\\\n", ""):
                start = spans.pop()[0]
            spans.append((start, stop))
        return tuple(self._word(*span) for span in spans)

    def _word(self, start: int, stop: int) -> Word:
        source = self._text[start:stop]
        if source.startswith(("<(", ">(")):
            raise NotReplayed(f"{source} holds a substitution")
        return Word(parts_of(source), (start, stop))

    def _gap(self, start: int, stop: int, allowed: re.Pattern[str]) -> str:
        """The text between two nodes. The grammar can pass over what bash would not."""
        if not allowed.fullmatch(gap := self._text[start:stop]):
            raise NotReplayed(_NOT_UNDERSTOOD)
        return gap

    def _span(self, node: "Node") -> Span:
        return self._places[node.start_byte], self._places[node.end_byte]


def _own_variable(name: str) -> str:
    if not _OWN_VARIABLE.fullmatch(name):
        raise NotReplayed(f"it sets a variable, {name}, that could change what programs do")
    return name


def _flattened(nodes: list["Node"]) -> Iterator["Node"]:
    waiting = nodes[::-1]
    while waiting:
        if (node := waiting.pop()).type in _FLATTENED:
            waiting += node.children[::-1]
        else:
            yield node


def _assembled(tokens: Iterable[_Token]) -> Script:
    script: list[Pipeline] = []
    joint: str | None = ";"
    for token in tokens:
        if isinstance(token, str):
            joint = (joint or ";") if token == "\n" else token
        elif isinstance(token, Redirect | Word):
            if joint:
                raise NotReplayed("a redirection before its command is not modelled")
            *earlier, last = script[-1].stages
            script[-1] = script[-1]._replace(stages=(*earlier, _extended(last, token)))
        elif joint == "|":
            script[-1], joint = script[-1]._replace(stages=(*script[-1].stages, token)), None
        elif joint:
            script.append(Pipeline((token,), joint))
            joint = None
        else:
            raise NotReplayed(_NOT_UNDERSTOOD)
    return tuple(script)


def _extended(stage: Stage, token: Redirect | Word) -> Stage:
    span = stage.span[0], token.span[1]
    if isinstance(token, Redirect):
        return stage._replace(redirects=(*stage.redirects, token), span=span)
    if not isinstance(stage, SimpleCommand):
        raise NotReplayed(_NOT_UNDERSTOOD)
    return stage._replace(words=(*stage.words, token), span=span)
