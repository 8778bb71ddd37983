"""Reads a line of bash or zsh with tree-sitter-bash."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from grepglass.search.model import Span
from grepglass.search.shell.syntax.assembly import NOT_UNDERSTOOD, SyntaxToken, assemble
from grepglass.search.shell.syntax.nodes import (
    Assignment,
    CommandGroup,
    ForLoop,
    IfStatement,
    NotReplayed,
    Pipeline,
    Redirect,
    RedirectKind,
    Script,
    SimpleCommand,
    Stage,
    Word,
)
from grepglass.search.shell.syntax.quoting import read_here_document, read_word

MAX_NESTING = 20

_FLATTENED = ("list", "pipeline", "redirected_statement")
_OPERATORS = ("&&", "||", "|", ";", "&")
_BRANCH_ENDS = ("elif_clause", "else_clause", "fi")
_SKIPPED = ("comment", "(", ")", "{", "}", "do", "done")
_STATEMENTS = (*_FLATTENED, "command", "subshell", "if_statement", "for_statement")
_REFUSALS = {
    "heredoc_redirect": "a here-document is not modelled",
    "herestring_redirect": "a here-string is not modelled",
    "variable_assignments": "it sets variables",
    "negated_command": "! is not modelled",
}
_HARMLESS_REDIRECTS = {
    ">/dev/null": (RedirectKind.OUT_TO_NULL,),
    "2>/dev/null": (RedirectKind.ERRORS_TO_NULL,),
    "&>/dev/null": (RedirectKind.OUT_TO_NULL, RedirectKind.ERRORS_TO_NULL),
    "2>&1": (RedirectKind.ERRORS_TO_OUT,),
    **dict.fromkeys((">&2", "1>&2"), (RedirectKind.OUT_TO_ERRORS,)),
}
_WRITING_REDIRECTS = {
    **dict.fromkeys((">", ">|", "&>"), RedirectKind.OUT_TO_FILE),
    **dict.fromkeys((">>", "&>>"), RedirectKind.OUT_APPENDED),
    **dict.fromkeys(("2>", "2>>"), RedirectKind.ERRORS_TO_FILE),
}
_BETWEEN_WORDS = re.compile(r"(?:[ \t]|\\\n)*")
_BETWEEN_COMMANDS = re.compile(r"(?:[ \t\n]|\\\n)*")
_WORD_OF_A_TEST = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^ \t])+""")
_OPERATORS_OF_A_TEST = ("&&", "||")
_MISREAD = re.compile(r"(?<=\n)\\[!-&(-~]|(?<= )=[=~](?![^ ;&|\n])(?![^;\n]*(?:\]|\)\)))")
"""The grammar misreads an escape that starts a line, and `==` or `=~` outside a test.

It is shown letters in their place. That is safe, since our words are cut from the line itself.
"""
_UNREADABLE = re.compile("[\0\ud800-\udfff]")


def parse_bash(text: str) -> Script:
    """Raises `NotReplayed` if the line is not valid, or tree-sitter reads it unlike a shell."""
    if _UNREADABLE.search(text):
        raise NotReplayed("the line holds a NUL, or is not valid Unicode")
    root = Parser(_language()).parse(_MISREAD.sub("__", text).encode()).root_node
    if root.has_error:
        raise NotReplayed(NOT_UNDERSTOOD)
    return _TreeConverter(text).script_of(root.children, (0, len(text)))


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


class _TreeConverter:
    """Turns tree-sitter's nodes into ours.

    Its grammar binds a redirection more loosely than bash does, so lists and pipelines are
    flattened into tokens and assembled again.
    """

    def __init__(self, text: str) -> None:
        self._text, self._depth = text, 0
        self._offsets: dict[int, int] | None = None
        """The offset in characters of each offset in bytes, where the two differ."""
        if not text.isascii():
            starts = accumulate((len(character.encode()) for character in text), initial=0)
            self._offsets = {start: offset for offset, start in enumerate(starts)}

    def script_of(self, nodes: list[Node], span: Span) -> Script:
        """The script that `nodes` make. They must cover `span`, apart from white space."""
        self._descend()
        script = assemble(self._tokens(nodes, *span))
        self._depth -= 1
        return script

    def _body_of(self, parent: Node) -> Script:
        return self.script_of(parent.children, self._span(parent))

    def _tokens(self, nodes: list[Node], offset: int, end: int) -> Iterator[SyntaxToken]:
        for node in _flattened(nodes):
            start, stop = self._span(node)
            gap = self._text[offset:start]
            if node.type == "heredoc_redirect" and gap.strip() == "-":
                # The grammar loses the dash of `python - <<END`.
                yield self._word((offset + gap.index("-"), offset + gap.index("-") + 1))
            elif "\n" in self._gap(offset, start, _BETWEEN_COMMANDS).replace("\\\n", ""):
                yield "\n"
            offset = stop
            if node.type == "comment" and self._text[start - 1 : start].strip(" \t\n;"):
                raise NotReplayed(NOT_UNDERSTOOD)
            if node.type not in _SKIPPED:
                yield from self._tokens_of(node)
        self._gap(offset, end, _BETWEEN_COMMANDS)

    def _tokens_of(self, node: Node) -> Iterable[SyntaxToken]:
        span = self._span(node)
        if node.type in _OPERATORS:
            return [node.type]
        if node.type == "|&":
            return [Redirect(RedirectKind.ERRORS_TO_OUT, Word((), span), span), "|"]
        if node.type == "file_redirect":
            return self._redirect(node)
        if node.type == "heredoc_redirect":
            return self._here_document(node)
        if node.type == "herestring_redirect":
            return [Redirect(RedirectKind.OTHER, Word((), span), span, _REFUSALS[node.type])]
        return [self._stage(node)]

    def _stage(self, node: Node) -> Stage:
        span = self._span(node)
        if node.type == "command":
            return self._command(node)
        if node.type == "test_command" and node.children[0].type in ("[", "[["):
            return self._test(span)
        if node.type == "if_statement":
            return self._if_statement(node.children)
        if node.type == "for_statement" and (loop := self._for_loop(node)):
            return loop
        if node.type == "variable_assignment":
            name = self._source(node).partition("=")[0]
            return Assignment(name, self._word((span[0] + len(name) + 1, span[1])), span)
        if node.type in ("subshell", "compound_statement") and node.children[0].type in "({":
            return CommandGroup(self._body_of(node), node.type == "subshell", span)
        opening = "".join(self._source(node).split(maxsplit=1)[:1])
        if node.type == "for_statement":
            opening = "this kind of loop"
        refusal = _REFUSALS.get(node.type, f"{opening} is not modelled")
        return CommandGroup(tuple(self._pipelines_within(node)), False, span, refusal=refusal)

    def _pipelines_within(self, node: Node) -> Iterator[Pipeline]:
        """The commands inside a form that we do not model, such as `while` or `case`."""
        self._descend()
        for child in node.children:
            if child.type in _STATEMENTS:
                yield from self.script_of([child], self._span(child))
            elif child.type in ("do_group", "case_item", "compound_statement"):
                yield from self._pipelines_within(child)
        self._depth -= 1

    def _command(self, node: Node) -> SimpleCommand:
        refused = [child for child in node.children if child.type in _REFUSALS]
        assigned = [child for child in node.children if child.type == "variable_assignment"]
        return SimpleCommand(
            self._words(child for child in node.children if child not in refused + assigned),
            self._span(node),
            refusal=_REFUSALS[refused[0].type] if refused else "",
            assignments=self._words(assigned),
        )

    def _test(self, span: Span) -> SimpleCommand:
        """The grammar reads `[ ]` and `[[ ]]` as expressions, but we want their words."""
        words = []
        for found in _WORD_OF_A_TEST.finditer(self._text, *span):
            if found[0] in _OPERATORS_OF_A_TEST:
                words.append(read_here_document(found[0], found.span(), is_quoted=True))
            else:
                words.append(self._word(found.span()))
        return SimpleCommand(tuple(words), span)

    def _redirect(self, node: Node) -> list[SyntaxToken]:
        """The redirection, and then any words after its target, which belong to the command."""
        if not (destinations := node.children_by_field_name("destination")):
            span = self._span(node)
            refusal = "closing a stream is not modelled"
            return [Redirect(RedirectKind.OTHER, Word((), span), span, refusal)]
        target, *rest = self._words(destinations)
        span = self._span(node)[0], target.span[1]
        operator = self._text[span[0] : target.span[0]].strip()
        if operator == "<":
            return [Redirect(RedirectKind.FROM_FILE, target, span), *rest]
        operator = operator.removeprefix("1")
        if kinds := _HARMLESS_REDIRECTS.get(operator.replace(">>", ">") + target.text):
            return [*(Redirect(kind, target, span) for kind in kinds), *rest]
        problem = "is not modelled" if operator.endswith("&") else "would write a file"
        kind = _WRITING_REDIRECTS.get(operator, RedirectKind.OTHER)
        return [Redirect(kind, target, span, f"{self._text[slice(*span)]} {problem}"), *rest]

    def _here_document(self, node: Node) -> Iterator[SyntaxToken]:
        """The document, and then the rest of its first line, which the grammar nests in it."""
        kinds = [child.type for child in node.children]
        if not {"heredoc_start", "heredoc_end"} <= set(kinds):
            raise NotReplayed(_REFUSALS[node.type])
        after_delimiter = kinds.index("heredoc_start") + 1
        delimiter = node.children[after_delimiter - 1]
        rest = [
            child
            for child in node.children[after_delimiter:]
            if child.type not in ("heredoc_body", "heredoc_end")
        ]
        span = self._span(node)[0], self._span(delimiter)[1]
        first_line_end = self._span(rest[-1])[1] if rest else span[1]
        # The grammar's own span for the body leaves out its leading white space.
        start = self._text.find("\n", first_line_end) + 1
        stop = self._text.rfind("\n", 0, self._span(node.children[-1])[0]) + 1
        body = self._text[start:stop]
        if "<<-" in kinds:
            body = re.sub(r"(?m)^\t+", "", body)
        is_quoted = any(mark in self._source(delimiter) for mark in "'\"\\")
        document = read_here_document(body, (start, stop), is_quoted=is_quoted)
        yield Redirect(RedirectKind.HERE_DOCUMENT, document, span, _REFUSALS[node.type])
        yield from self._tokens(rest, span[1], first_line_end)

    def _for_loop(self, node: Node) -> ForLoop | None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = self._words(node.children_by_field_name("value"))
        if not (variable and body and values and node.children[0].type == "for"):
            return None
        return ForLoop(self._source(variable), values, self._body_of(body), self._span(node))

    def _if_statement(self, nodes: list[Node]) -> IfStatement:
        """`nodes` start at an `if` or an `elif`, and run to the `fi`."""
        kinds = [node.type for node in nodes]
        then = kinds.index("then")
        end = next(index for index, kind in enumerate(kinds) if kind in _BRANCH_ENDS)
        rest, otherwise = [*nodes[end].children, *nodes[end + 1 :]], Script()
        if kinds[end] == "else_clause":
            otherwise = self._script_between(rest)
        elif kinds[end] == "elif_clause":
            self._descend()
            otherwise = (Pipeline((self._if_statement(rest),)),)
            self._depth -= 1
        test = self._script_between(nodes[: then + 1])
        body = self._script_between(nodes[then : end + 1])
        span = self._span(nodes[0])[0], self._span(nodes[-1])[1]
        return IfStatement(test, body, otherwise, span)

    def _script_between(self, nodes: list[Node]) -> Script:
        """The script between the first and the last of `nodes`, which are keywords."""
        return self.script_of(nodes[1:-1], (self._span(nodes[0])[1], self._span(nodes[-1])[0]))

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise NotReplayed(f"groups are nested more than {MAX_NESTING} deep")

    def _words(self, nodes: Iterable[Node]) -> tuple[Word, ...]:
        """Nodes that touch are one word, since the grammar splits some that bash does not."""
        spans: list[Span] = []
        for start, stop in map(self._span, nodes):
            if spans and not self._gap(spans[-1][1], start, _BETWEEN_WORDS).replace("\\\n", ""):
                start = spans.pop()[0]
            spans.append((start, stop))
        return tuple(map(self._word, spans))

    def _word(self, span: Span) -> Word:
        return read_word(self._text, span)

    def _gap(self, start: int, stop: int, allowed: re.Pattern[str]) -> str:
        """The text between two nodes. It is checked, as the grammar skips what bash would not."""
        if not allowed.fullmatch(gap := self._text[start:stop]):
            raise NotReplayed(NOT_UNDERSTOOD)
        return gap

    def _source(self, node: Node) -> str:
        return self._text[slice(*self._span(node))]

    def _span(self, node: Node) -> Span:
        if self._offsets is None:
            return node.start_byte, node.end_byte
        return self._offsets[node.start_byte], self._offsets[node.end_byte]


def _flattened(nodes: list[Node]) -> Iterator[Node]:
    waiting = nodes[::-1]
    while waiting:
        if (node := waiting.pop()).type in _FLATTENED:
            waiting += node.children[::-1]
        else:
            yield node
