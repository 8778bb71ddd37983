"""Reads, from a Codex script's syntax, which tools it calls and what it prints.

Nothing is run. Constants are followed through variables, lists and loops over lists, and what a
tool would give is stood in for by a marker. Anything else is an unknown value.
"""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from grepglass.search.harnesses.codex.script_values import (
    ExitCodeOf,
    JsonOf,
    OutputOf,
    ScriptTooLarge,
    built_in_result,
    concatenated,
    member_of,
    operation_result,
)

SHELL_TOOL = "exec_command"

_JAVASCRIPT = Language(tree_sitter_javascript.language())
_MOST_STEPS = 50_000
_LOOP_OVER_INDEXES = re.compile(r"for\s*\(let (\w+)\s*=\s*0;\s*\1\s*<[^;=]+;\s*\1\+\+\s*\)")
_EARLY_EXITS = ("break_statement", "continue_statement", "throw_statement")
_REARRANGING_METHODS = ("reverse", "sort", "pop", "shift", "unshift", "splice", "fill")
_ESCAPED_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}

_Variables = ChainMap[str, object]


class ScriptedCall(NamedTuple):
    tool: str
    args: object


class Printed(NamedTuple):
    value: object
    is_certain: bool
    """False if a condition that we cannot decide stands before it."""


@dataclass
class ScriptTrace:
    """A script's tool calls and `text()` calls, in the order written."""

    calls: list[ScriptedCall] = field(default_factory=list)
    prints: list[Printed] = field(default_factory=list)
    has_certain_calls: bool = True
    """Whether the script made exactly these calls, if it ran to its end."""


class _Function(NamedTuple):
    node: Node
    variables: _Variables


def trace_script(source: str) -> ScriptTrace:
    """Follow a script as far as its syntax allows."""
    tracer = _Tracer()
    root = Parser(_JAVASCRIPT).parse(source.encode(errors="replace")).root_node
    try:
        tracer.value_of(root)
    except (ScriptTooLarge, RecursionError):
        return ScriptTrace(has_certain_calls=False)
    if root.has_error:
        tracer.trace.has_certain_calls = False
    return tracer.trace


class _Tracer:
    """Has a `_follow_TYPE` method for each type of syntax node that it understands."""

    def __init__(self) -> None:
        self.trace = ScriptTrace()
        self._variables: _Variables = ChainMap()
        self._is_certain = True
        self._steps = 0
        self._ordered_effects = 0

    def value_of(self, node: Node | None) -> object:
        if node is None:
            return None
        self._spend(1)
        follow: Callable[[Node], object] | None = getattr(self, f"_follow_{node.type}", None)
        if follow:
            return follow(node)
        if node.type in _EARLY_EXITS:
            self.trace.has_certain_calls = False
        with self._uncertain():
            self._last_value(node)
        return None

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise ScriptTooLarge

    @contextmanager
    def _uncertain(self) -> Iterator[None]:
        was_certain, self._is_certain = self._is_certain, False
        yield
        self._is_certain = was_certain

    @contextmanager
    def _scope(self, outer: _Variables) -> Iterator[None]:
        before, self._variables = self._variables, outer.new_child()
        yield
        self._variables = before

    @contextmanager
    def _concurrent(self) -> Iterator[None]:
        """Calls that run at the same time end in any order, and so do their prints and pushes."""
        calls, effects = len(self.trace.calls), self._ordered_effects
        yield
        if len(self.trace.calls) > calls + 1 and self._ordered_effects > effects:
            self.trace.has_certain_calls = False

    def _field(self, node: Node, name: str) -> object:
        return self.value_of(node.child_by_field_name(name))

    def _last_value(self, node: Node) -> object:
        values = [self.value_of(child) for child in _children(node)]
        return values[-1] if values else None

    _follow_program = _follow_expression_statement = _follow_lexical_declaration = _last_value
    _follow_variable_declaration = _follow_await_expression = _follow_else_clause = _last_value
    _follow_parenthesized_expression = _follow_template_substitution = _last_value
    _follow_return_statement = _last_value

    def _follow_statement_block(self, node: Node) -> object:
        """The value is what the block returns, if its only `return` is its last statement."""
        with self._scope(self._variables):
            value = self._last_value(node)
        statements = _children(node)
        ends_with_return = bool(statements) and statements[-1].type == "return_statement"
        return value if ends_with_return else None

    def _follow_try_statement(self, node: Node) -> object:
        value = self._field(node, "body")
        with self._uncertain():
            self._field(node, "handler")
            self._field(node, "finalizer")
        return value

    def _follow_if_statement(self, node: Node) -> object:
        condition = self._field(node, "condition")
        if isinstance(condition, bool):
            return self._field(node, "consequence" if condition else "alternative")
        with self._uncertain():
            self._field(node, "consequence")
            self._field(node, "alternative")
        return None

    _follow_ternary_expression = _follow_if_statement

    def _follow_for_in_statement(self, node: Node) -> None:
        items, is_over_values = self._field(node, "right"), _source(node, "operator") == "of"
        self._loop(node, node.child_by_field_name("left"), items if is_over_values else None)

    def _follow_for_statement(self, node: Node) -> None:
        header = _LOOP_OVER_INDEXES.match(_source(node))
        condition = node.child_by_field_name("condition")
        count = self._field(condition, "right") if header and condition else None
        if condition and isinstance(count, int) and count < _MOST_STEPS:
            self._loop(node, condition.child_by_field_name("left"), list(range(count)))
        else:
            self._loop(node, None, None)

    def _loop(self, node: Node, pattern: Node | None, items: object) -> None:
        if not isinstance(items, list):
            with self._uncertain(), self._scope(self._variables):
                self._bind(pattern, None)
                self._field(node, "body")
            return
        for item in tuple(items):
            with self._scope(self._variables):
                self._bind(pattern, item)
                self._field(node, "body")

    def _follow_variable_declarator(self, node: Node) -> None:
        self._bind(node.child_by_field_name("name"), self._field(node, "value"))

    def _bind(self, pattern: Node | None, value: object) -> None:
        """Give a value to a name, or its parts to the names of a destructuring pattern."""
        if pattern is None:
            return
        if pattern.type in ("array_pattern", "formal_parameters"):
            has_holes = re.search(r"[\[,]\s*,", _source(pattern))
            for index, item in enumerate(_children(pattern)):
                self._bind(item, None if has_holes else member_of(value, index))
        elif pattern.type == "object_pattern":
            for item in _children(pattern):
                part = member_of(value, _source(item, "key") or _source(item))
                self._bind(item.child_by_field_name("value") or item, part)
        else:
            self._variables[_source(pattern)] = value

    def _follow_assignment_expression(self, node: Node) -> None:
        name, value = _source(node, "left"), self._field(node, "right")
        if operator := _source(node, "operator"):
            value = operation_result(operator.removesuffix("="), self._variables.get(name), value)
        # Changing a member, as in `r.output = …`, leaves the whole variable unknown.
        variable = re.split(r"\W", name)[0]
        self._ordered_effects += 1
        if scope := next((each for each in self._variables.maps if variable in each), None):
            scope[variable] = value if self._is_certain and variable == name else None

    _follow_augmented_assignment_expression = _follow_assignment_expression

    def _follow_update_expression(self, node: Node) -> None:
        for scope in self._variables.maps:
            if (name := _source(node, "argument")) in scope:
                scope[name] = None

    def _follow_identifier(self, node: Node) -> object:
        return self._variables.get(_source(node))

    def _follow_number(self, node: Node) -> int | None:
        digits = _source(node).replace("_", "")
        return int(digits) if re.fullmatch(r"[0-9]{1,15}", digits) else None

    def _follow_true(self, node: Node) -> bool:
        return node.type == "true"

    _follow_false = _follow_true

    def _follow_string(self, node: Node) -> object:
        return concatenated(map(self.value_of, node.named_children))

    _follow_template_string = _follow_string

    def _follow_string_fragment(self, node: Node) -> str:
        return _source(node)

    def _follow_escape_sequence(self, node: Node) -> str | None:
        code = _source(node)[1:]
        if code[0] in "xu" and len(code) > 1:
            number = int(code[1:].strip("{}"), 16)
            return chr(number) if number < 0xD800 or 0xE000 <= number <= 0x10FFFF else None
        return "" if code[0] in "\r\n" else _ESCAPED_LETTERS.get(code, code)

    def _follow_array(self, node: Node) -> list[object] | None:
        items: list[object] = []
        for child in _children(node):
            if child.type != "spread_element":
                items.append(self.value_of(child))
            elif isinstance(spread := self._last_value(child), list):
                self._spend(len(spread))
                items += spread
            else:
                self.trace.has_certain_calls = False
                return None
        return items

    _follow_arguments = _follow_array

    def _follow_object(self, node: Node) -> dict[object, object] | None:
        members: dict[object, object] = {}
        for child in _children(node):
            if child.type == "pair":
                members[_source(child, "key").strip("\"'")] = self._field(child, "value")
            elif child.type != "spread_element":
                members[_source(child)] = self._follow_identifier(child)
            elif isinstance(spread := self._last_value(child), dict):
                members |= spread
            else:
                return None
        return members

    def _follow_member_expression(self, node: Node) -> object:
        return member_of(self._field(node, "object"), _source(node, "property"))

    def _follow_subscript_expression(self, node: Node) -> object:
        return member_of(self._field(node, "object"), self._field(node, "index"))

    def _follow_binary_expression(self, node: Node) -> object:
        operator, left = _source(node, "operator"), self._field(node, "left")
        if operator not in ("&&", "||", "??"):
            return operation_result(operator, left, self._field(node, "right"))
        with self._uncertain():
            right = self._field(node, "right")
        keeps_left = operator == "??" or (operator == "||" and right == "")
        return left if keeps_left else None

    def _follow_arrow_function(self, node: Node) -> _Function:
        return _Function(node, self._variables)

    _follow_function_expression = _follow_arrow_function

    def _follow_function_declaration(self, node: Node) -> None:
        self._variables[_source(node, "name")] = _Function(node, self._variables)

    def _follow_call_expression(self, node: Node) -> object:
        name, callee = _source(node, "function"), node.child_by_field_name("function")
        if name == "String.raw" and "${" not in (raw := _source(node, "arguments")):
            return raw[1:-1]
        is_method = callee is not None and callee.type == "member_expression"
        owner = self._field(callee, "object") if callee and is_method else self.value_of(callee)
        with self._concurrent():
            given = self._field(node, "arguments")
        args = given if isinstance(given, list) else []
        if name.startswith("tools."):
            return self._record_tool_call(name.removeprefix("tools."), member_of(args, 0))
        if name == "text":
            self._record_print(member_of(args, 0))
            return None
        if name.startswith(("Promise.", "JSON.")):
            return built_in_result(name, args)
        if callee and is_method:
            return self._call_method(owner, _source(callee, "property"), args)
        return self._call_function(owner, args)

    def _record_tool_call(self, tool: str, args: object) -> object:
        index = len(self.trace.calls)
        self.trace.calls.append(ScriptedCall(tool, args))
        self.trace.has_certain_calls &= self._is_certain
        if tool == SHELL_TOOL:
            return {"output": OutputOf(index), "exit_code": ExitCodeOf(index)}
        return OutputOf(index)

    def _record_print(self, value: object) -> None:
        self._ordered_effects += 1
        as_text = JsonOf(value) if isinstance(value, dict | list) else value
        self.trace.prints.append(Printed(as_text, self._is_certain))

    def _call_function(self, function: object, args: Sequence[object]) -> object:
        if not isinstance(function, _Function):
            return None
        with self._scope(function.variables):
            self._bind(function.node.child_by_field_name("parameter"), member_of(args, 0))
            self._bind(function.node.child_by_field_name("parameters"), args)
            return self._field(function.node, "body")

    def _call_method(self, owner: object, method: str, args: list[object]) -> object:
        first = member_of(args, 0)
        if isinstance(owner, list):
            self._spend(len(owner))
            if method in ("map", "forEach"):
                with self._concurrent():
                    pairs = list(enumerate(owner))
                    return [self._call_function(first, [item, index]) for index, item in pairs]
            if method == "entries":
                return [[index, item] for index, item in enumerate(owner)]
            if method == "join" and isinstance(first, str):
                return concatenated([piece for item in owner for piece in (first, item)][1:])
            if method == "push":
                self._ordered_effects += 1
                owner.extend(args if self._is_certain else [None])
            elif method in _REARRANGING_METHODS:
                owner[:] = [None]
        elif method == "then":
            return self._call_function(first, [owner])
        with self._uncertain():
            self._call_function(first, [])
        return None


def _children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _source(node: Node, field_name: str = "") -> str:
    """Give the text of a node, or of one of its fields. It is empty if that field is absent."""
    part = node.child_by_field_name(field_name) if field_name else node
    return part.text.decode(errors="replace") if part and part.text else ""
