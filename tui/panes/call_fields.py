"""Turns what is typed into a profile's call and back, whichever tool the profile has for it."""

import json
import re
from typing import Any, NamedTuple

from grepglass.search.calls import parse_call
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses import DEFAULT, Values, call_for, translate, values_of
from grepglass.search.model import Call
from grepglass.search.pipeline import Args, Param, Role, Tool, ToolKind

_JSON_CALL = re.compile(r'\s*\{\s*"')
_MAIN_ROLES = (Role.PATTERN, Role.COMMAND)
_LEADING_ROLES = (*_MAIN_ROLES, Role.PATH, Role.GLOB)


class CallFields(NamedTuple):
    """Converts between a pane's fields and the calls of the tool that they stand for."""

    engine: Engine
    kind: ToolKind
    tool: Tool
    note: str = ""

    @classmethod
    def of(cls, engine: Engine, kind: ToolKind) -> "CallFields":
        """Use the profile's own tool, or else its shell, or else our own tool with a note."""
        profile = engine.profile
        shell = None if kind is ToolKind.SEARCH else profile.tool(ToolKind.SHELL)
        if tool := profile.tool(kind) or shell:
            note = "" if tool.offered else f"As shipped, {profile.name} does not offer {tool.name}."
            return cls(engine, kind, tool, note)
        ours = cls.of(engine.using(DEFAULT, engine.backend), kind)
        return ours._replace(note=f"{profile.name} has no such tool; this is grepglass's own.")

    @property
    def is_shell(self) -> bool:
        return self.tool.kind is ToolKind.SHELL

    @property
    def params(self) -> list[Param]:
        """The tool's parameters: the main one first, then those that are most often changed."""
        order = {role: position for position, role in enumerate(_LEADING_ROLES)}
        last = len(order)
        return sorted(self.tool.params, key=lambda p: order.get(p.role, last) if p.role else last)

    @property
    def placeholders(self) -> dict[str, str]:
        """The defaults that the parameters themselves do not state."""
        known = {
            Role.PATH: ".",
            Role.WORKDIR: ".",
            Role.LIMIT: str(self.tool.behaviour.limit or ""),
        }
        return {param.name: known[param.role] for param in self.tool.params if param.role in known}

    def is_blank(self, args: Args) -> bool:
        main = self.params[0]
        return main.name not in args and (main.required or self.kind is not ToolKind.FIND)

    def request(self, args: Args) -> tuple[ToolKind, dict[Role, Any]]:
        """Express the fields by role, so that another profile can make the same request."""
        try:
            call = self.call(args)
        except GrepglassError:
            call = Call("")
        tool, text = self.engine.profile.tool_for(call), args.get(self.params[0].name, "")
        if not tool:
            return self.kind, {Role.COMMAND: text}
        if self._is_bare_word(text):
            return self.kind, {Role.PATTERN: text}
        values = values_of(tool, call)
        if path := values.pop(Role.PATH, None):
            shown = self.engine.roots.display(path)
            values |= {Role.PATH: shown} if shown != "." else {}
        return tool.kind, values

    def fields_for(self, kind: ToolKind, values: Values) -> tuple[dict[str, Any], tuple[Role, ...]]:
        """Return the fields that make a request, and the roles for which the tool has no field."""
        needs_pattern = self.is_shell and self.kind is ToolKind.GREP and kind is not ToolKind.READ
        if (
            Role.COMMAND in values
            or kind is ToolKind.SHELL
            or (needs_pattern and not values.get(Role.PATTERN))
        ):
            return self._with_main_field(values.get(Role.COMMAND, "")), ()
        try:
            call, lost = translate(self.engine.profile, kind, values, self.engine.roots.cwd)
        except GrepglassError:
            return self._with_main_field(""), tuple(values)
        return (dict(call.args) if kind is self.kind else self.fields_of(call)), lost

    def fields_of(self, call: Call) -> dict[str, Any]:
        """Return the fields that make `call`: its arguments, its command line, or else its JSON."""
        tool = self.engine.profile.tool_for(call)
        if tool is self.tool and all(map(self._has_field_for, call.args.items())):
            text = call.args.get(self.params[0].name, "")
            if not self._is_bare_word(text) and not self._is_whole_call(call.args):
                return dict(call.args)
        elif tool and tool.kind is ToolKind.SHELL:
            from grepglass.search.shell import looks_like_command

            values = values_of(tool, call)
            is_here = values.get(Role.WORKDIR) in (None, ".", self.engine.roots.cwd)
            if is_here and looks_like_command(command := values.get(Role.COMMAND, "")):
                return self._with_main_field(command)
        return self._with_main_field(json.dumps(call.to_json(), ensure_ascii=False))

    def call(self, args: Args) -> Call:
        """Build the call. The main field may also hold a pasted call or a command line."""
        profile, root = self.engine.profile, self.engine.roots.cwd
        text = args.get(self.params[0].name, "")
        if self._is_bare_word(text):
            return translate(profile, self.kind, {Role.PATTERN: text}, root).call
        if not self._is_whole_call(args):
            return Call(self.tool.name, args)
        if _is_json_call(text):
            return parse_call(text)[0]
        if not (shell := profile.tool(ToolKind.SHELL)):
            raise GrepglassError(ErrorKind.UNKNOWN_TOOL, f"{profile.name} has no shell tool")
        return call_for(shell, {Role.COMMAND: text}, root).call

    def _with_main_field(self, text: str) -> dict[str, Any]:
        blank = call_for(self.tool, {}, self.engine.roots.cwd).call.args
        return {**blank, self.params[0].name: text}

    def _is_bare_word(self, text: str) -> bool:
        """Tell whether a shell's field holds one word, which can only be meant as a pattern."""
        if not self.is_shell or len(text.split()) != 1 or _is_json_call(text):
            return False
        from grepglass.search.shell import classify

        return classify(text) is None

    def _is_whole_call(self, args: Args) -> bool:
        text, literal = args.get(self.params[0].name, ""), self.tool.param(Role.LITERAL)
        if not text or (literal and args.get(literal.name)):
            return False
        from grepglass.search.shell import looks_like_command

        takes_commands = not self.is_shell and self.kind is not ToolKind.SEARCH
        return _is_json_call(text) or (takes_commands and looks_like_command(text))

    def _has_field_for(self, argument: tuple[str, Any]) -> bool:
        name, value = argument
        param = next((param for param in self.tool.params if param.name == name), None)
        return bool(param and type(value) is param.type and (value != "" or not param.required))


def _is_json_call(text: str) -> bool:
    return bool(_JSON_CALL.match(text)) and ('"tool"' in text or '"name"' in text)
