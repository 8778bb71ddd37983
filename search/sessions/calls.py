"""A logged call as the audit sees it.

A long log holds millions of rows, so a reply is parsed only when something asks for its rows.
`may_show` and `may_say_capped` are cheap tests that spare most replies from being parsed.
"""

import json
import os
import re
from collections.abc import Sequence
from functools import cached_property

from grepglass.search.harnesses.translation import Values, values_of
from grepglass.search.logs.session import LoggedCall
from grepglass.search.model import Call, Row, estimate_tokens
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ParsedReply, Tool, ToolKind
from grepglass.search.scope.roots import is_under
from grepglass.search.sessions.request import Request, request_of
from grepglass.search.sessions.shown import ReplyReader, ShownReply
from grepglass.search.sessions.variants import Variant
from grepglass.search.shell.steps import classify, steps_in
from grepglass.search.shell.syntax.command import ParsedCommand

SEARCHES = (ToolKind.GREP, ToolKind.FIND, ToolKind.LIST, ToolKind.SEARCH)

_LONGEST_EMPTY_REPLY = 800
_THREE_MATCH_LINES = re.compile(r"^(?:[^\s:]+\.\w+:\d+:.*\n){3}", re.MULTILINE)


class AuditedCall:
    """Any tool call of a session. `kind` is None unless it is a search or a read."""

    def __init__(self, number: int, logged: LoggedCall, reader: ReplyReader) -> None:
        self.number = number
        """Its place among the session's calls, from 1."""
        self.logged, self.text, self._reader = logged, logged.text or "", reader
        self.call: Call | None = None
        """The call in the profile's current names, with the log's own paths."""
        self.tool: Tool | None = None
        self.kind: ToolKind | None = None
        self.command = ""
        """The command line, if the call went to a shell."""
        if logged.replay:
            self._identify(logged.replay)

    @cached_property
    def shown(self) -> ShownReply:
        return self._reader.read(self.logged, self.call if self.kind else None)

    @property
    def variant(self) -> Variant:
        return self.shown.variant

    @property
    def parsed(self) -> ParsedReply:
        return self.shown.parsed

    @property
    def rows(self) -> tuple[Row, ...] | None:
        """What the reply showed, from the session's folder; None if its text cannot tell."""
        return self.shown.rows

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)

    @cached_property
    def values(self) -> Values:
        return values_of(self.tool, self.call) if self.tool and self.call else {}

    @cached_property
    def request(self) -> Request:
        return request_of(self.values, self._dialect)

    @cached_property
    def typed(self) -> str:
        """Everything that the agent wrote in the call."""
        args = self.logged.args
        return self.command or "\n".join(
            map(str, [args] if isinstance(args, str) else args.values())
        )

    @property
    def title(self) -> str:
        """The call on one line, for people: `$ rg -n total`, `Grep pattern="total"`."""
        if self.command:
            return self._command_title(self.command)
        if isinstance(args := self.logged.args, str):
            return f"{self.logged.tool} {args}"
        return self.title_of(Call(self.logged.tool, args))

    def title_of(self, call: Call) -> str:
        """Words another call of this session likewise, such as a remedy."""
        tool = self._reader.variants[0].profile.tool_for(call)
        if tool and (command := values_of(tool, call).get(Role.COMMAND)):
            return self._command_title(command)

        def shortened(value: object) -> object:
            is_absolute = isinstance(value, str) and value.startswith(self.session_folder)
            return self.name_of(str(value)) if is_absolute else value

        own = {name: shortened(value) for name, value in call.args.items()}
        pairs = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in own.items())
        return " ".join([call.tool, *pairs])

    @property
    def is_empty(self) -> bool:
        """Whether the reply read as "nothing there"."""
        if self.logged.text is None or self._plainly_has_results:
            return False
        parsed = self.parsed
        return parsed.rows == () and not (parsed.failed or parsed.says_capped)

    @property
    def found_nothing(self) -> bool:
        """Whether the reply was empty or a failure."""
        may_have_failed = self.logged.is_error or self.logged.exit_code
        if self._plainly_has_results and not may_have_failed:
            return False
        return self.is_empty or self.parsed.failed

    @property
    def _plainly_has_results(self) -> bool:
        """A quick test that spares most replies from being parsed."""
        is_long = len(self.text) > _LONGEST_EMPTY_REPLY + 2 * len(self.typed)
        return is_long or bool(_THREE_MATCH_LINES.search(self.text))

    @cached_property
    def other_work(self) -> str:
        """What the agent typed that may have changed files: an edit, or part of a command line."""
        if self.logged.edited or (self.command and not self.kind):
            return self.typed
        steps = steps_in(self.command, self._dialect) if self.command else ()
        return "\n".join(step.text for step in steps if step.refusal and not step.kind)

    @property
    def shell_commands(self) -> list[ParsedCommand]:
        """The commands of the steps of a command line that search or read."""
        steps = steps_in(self.command, self._dialect) if self.command else ()
        return [command for step in steps if step.kind for command in step.commands]

    @property
    def session_folder(self) -> str:
        return self._reader.folder.path

    @property
    def has_drifted(self) -> bool:
        """Whether the call ran in another folder than the one that the session started in."""
        return self.name_of(".") != "."

    @cached_property
    def paths(self) -> Sequence[str]:
        """The files and folders that the call was given, relative to the session's folder."""
        return [self.name_of(path) for path in self.request.paths]

    @property
    def says_capped(self) -> bool:
        return self.may_say_capped and self.parsed.says_capped

    @property
    def fills_cap(self) -> bool:
        """A file tool's read of fewer lines than its cap need not be parsed."""
        if self.tool and self.tool.kind is ToolKind.READ:
            limit = self.tool.behaviour.limit
            if not limit or self.text.count("\n") < limit - 1:
                return False
        return self.parsed.fills_cap

    def may_show(self, path: str) -> bool:
        name = os.path.basename(path)
        fold = str.lower if self._reader.folder.ignores_case else str
        return self.kind is not None and (name in self.text or fold(name) in fold(self.typed))

    def covers(self, path: str) -> bool:
        """Whether `path` is under one that the call was given."""
        folders = self.paths or [self.name_of(".")]
        return any(folder == "." or is_under(path, folder) for folder in folders)

    def name_of(self, path: str) -> str:
        """Makes a path that the call uses relative to the session's folder."""
        return self._reader.folder.shown(path, self.logged.cwd)

    @property
    def may_say_capped(self) -> bool:
        if self.logged.truncated or self.logged.spill or self.logged.notice:
            return True
        return self.tool is not None and self.tool.may_say_capped(self.text)

    def _command_title(self, command: str) -> str:
        """Some agents start every line by changing to the folder that they are already in."""
        needless = "" if self.has_drifted else f"cd {self.session_folder} && "
        return f"$ {command.removeprefix(needless)}"

    @property
    def _dialect(self) -> ShellDialect:
        return (self.tool.behaviour.shell if self.tool else None) or ShellDialect.BASH

    def _identify(self, calls: Sequence[Call]) -> None:
        call = calls[0]
        if not (tool := self._reader.variants[0].profile.tool_for(call)):
            return
        if self.logged.edited and tool.kind is not ToolKind.SHELL:
            return
        self.call, self.tool, self.kind = call, tool, tool.kind
        if tool.kind is ToolKind.SHELL and (param := tool.param(Role.COMMAND)):
            line = "\n".join(str(each.args.get(param.name, "")) for each in calls)
            self.command = self._reader.folder.with_home_spelled_out(line, self._dialect)
            self.call = Call(call.tool, {**call.args, param.name: self.command})
            self.kind = classify(self.command, self._dialect)
