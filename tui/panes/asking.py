"""Turns what is typed into a profile's call and back, whichever tool the profile has for it."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from grepglass.search.calls import parse_call
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.registry import DEFAULT
from grepglass.search.harnesses.translate import Values, call_for, translate, values_of
from grepglass.search.model import Call
from grepglass.search.tools.params import Args, Param, Role
from grepglass.search.tools.tool import Kind, Tool

_JSON_CALL = re.compile(r'\s*\{\s*"')
_MAIN_ROLES = (Role.PATTERN, Role.COMMAND)
_LEADING_ROLES = (*_MAIN_ROLES, Role.PATH, Role.GLOB)


@dataclass(frozen=True, slots=True)
class Asker:
    """The tool that a pane's fields stand for."""

    engine: Engine
    kind: Kind
    tool: Tool
    note: str = ""

    @classmethod
    def of(cls, engine: Engine, kind: Kind) -> "Asker":
        """The profile's own tool; else its shell; else ours, with a note that says so."""
        profile = engine.profile
        shell = None if kind is Kind.SEARCH else profile.tool(Kind.SHELL)
        if tool := profile.tool(kind) or shell:
            note = "" if tool.offered else f"As shipped, {profile.name} does not offer {tool.name}."
            return cls(engine, kind, tool, note)
        ours = cls.of(engine.using(DEFAULT, engine.backend), kind)
        return replace(ours, note=f"{profile.name} has no such tool; this is grepglass's own.")

    @property
    def is_shell(self) -> bool:
        return self.tool.kind is Kind.SHELL

    @property
    def params(self) -> list[Param]:
        """The main one first, then those that are most often changed."""
        places = {role: place for place, role in enumerate(_LEADING_ROLES)}
        last = len(places)
        return sorted(self.tool.params, key=lambda p: places.get(p.role, last) if p.role else last)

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
        return main.name not in args and (main.required or self.kind is not Kind.FIND)

    def values(self, args: Args) -> dict[Role, Any]:
        """The fields by role, ready for another profile."""
        values = values_of(self.tool, Call(self.tool.name, args))
        if path := values.pop(Role.PATH, None):
            shown = self.engine.roots.display(path)
            values |= {Role.PATH: shown} if shown != "." else {}
        return values

    def fields_for(self, values: Values) -> tuple[dict[str, Any], tuple[Role, ...]]:
        """The fields that say `values`, and the roles that have no field."""
        root = self.engine.roots.cwd
        if self.is_shell and not values.get(Role.PATTERN) and self.kind is Kind.GREP:
            values = {Role.COMMAND: values.get(Role.COMMAND, "")}
        if Role.COMMAND in values:
            blank = call_for(self.tool, {}, root).call.args
            return {**blank, self.params[0].name: values[Role.COMMAND]}, ()
        call, lost = translate(self.engine.profile, self.kind, values, root)
        return dict(call.args), lost

    def fields_of(self, call: Call) -> dict[str, Any]:
        """The fields that say `call`: its arguments, its command line, or else it all as JSON."""
        tool, main = self.engine.profile.tool_for(call), self.params[0].name
        if tool is self.tool and all(map(self._fits, call.args.items())):
            if not self._is_whole_call(str(call.args.get(main, ""))) or self.is_shell:
                return dict(call.args)
        elif tool and tool.kind is Kind.SHELL:
            values = values_of(tool, call)
            if values.get(Role.WORKDIR) in (None, ".", self.engine.roots.cwd):
                command = values.get(Role.COMMAND, "")
                if _looks_like_command(command):
                    return self.fields_for({Role.COMMAND: command})[0]
        return self.fields_for({Role.COMMAND: json.dumps(call.to_json(), ensure_ascii=False)})[0]

    def call(self, args: Args) -> Call:
        """The main field may hold a pasted call or a command line, in place of a pattern."""
        profile, root = self.engine.profile, self.engine.roots.cwd
        text = args.get(self.params[0].name, "")
        if _is_json_call(text):
            return parse_call(text)[0]
        if self.is_shell and not _looks_like_command(text) and " " not in text.strip():
            return translate(profile, self.kind, {Role.PATTERN: text}, root).call
        if not self.is_shell and self._is_whole_call(text):
            if not (shell := profile.tool(Kind.SHELL)):
                raise GrepglassError(ErrorKind.UNKNOWN_TOOL, f"{profile.name} has no shell tool")
            return call_for(shell, {Role.COMMAND: text}, root).call
        return Call(self.tool.name, args)

    def _is_whole_call(self, text: str) -> bool:
        return _is_json_call(text) or (self.kind is not Kind.SEARCH and _looks_like_command(text))

    def _fits(self, argument: tuple[str, Any]) -> bool:
        name, value = argument
        param = next((param for param in self.tool.params if param.name == name), None)
        return bool(param and type(value) is param.type and (value != "" or not param.required))


def _is_json_call(text: str) -> bool:
    return bool(_JSON_CALL.match(text)) and ('"tool"' in text or '"name"' in text)


def _looks_like_command(text: str) -> bool:
    from grepglass.search.shell.classify import looks_like_command

    return looks_like_command(text)
