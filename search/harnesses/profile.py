"""A profile: one harness's file tools, at a stated version and setting."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from grepglass.search.errors import ErrorKind, GrepglassError, system_limits
from grepglass.search.harnesses.kit.sparse_checkouts import sparse_rule_for
from grepglass.search.harnesses.settings_files import SessionPlace, SettingsFormat, UnappliedSetting
from grepglass.search.model import BYTES_PER_TOKEN, Call, DenyRule, Failure, Flag, FlagKind, Rule
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import ArgumentError, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.scope.roots import Roots

_OUR_OWN_REFUSALS = (ErrorKind.OUTSIDE_ROOTS, ErrorKind.NOT_REPLAYED)
_OUR_WORDS = Flag(FlagKind.STAND_IN, "the words are grepglass's; the harness's are not known")


class Verification(StrEnum):
    """What a profile's replies were checked against."""

    OURS = "ours"
    RECORDED = "recorded"
    SOURCE = "from source only"
    CUSTOM = "custom"


class EarlierTool(NamedTuple):
    """A tool as the harness ran it before some version."""

    before: str
    tool: Tool


@dataclass(frozen=True, slots=True)
class Profile:
    """A harness's tools, and what the harness does around every call to them."""

    name: str
    version: str
    evidence: Verification
    tools: tuple[Tool, ...]
    summary: str = ""
    """What sets this profile apart from the harness's others, in a few words."""
    is_as_shipped: bool = False
    """Whether this variant is what users get by default, so that it counts as a main profile."""
    prefers_grep: bool = False
    """Whether its agents type `grep -r` and `find` into their shell, rather than `rg`."""
    word_refusal: Callable[[Refusal, Call], str] = lambda refusal, call: refusal.message
    """Wraps a failed tool's message as the model gets it."""
    word_bad_argument: Callable[[ArgumentError, Call], str | None] = lambda error, call: None
    """Words a bad argument as the harness does, or gives None if its words are not known."""
    word_unknown_tool: Callable[[Call], str | None] = lambda call: None
    """Does the same for a call to a tool that the harness lacks."""
    finish: Callable[[Answer, Context], Answer] = lambda answer, context: answer
    """What the harness does to every tool's answer, failures included."""
    earlier_tools: tuple[EarlierTool, ...] = ()
    """How earlier versions of the harness are known to differ, oldest first."""
    bytes_per_token: float = BYTES_PER_TOKEN
    """The rate at which the harness's usual model turns a reply into tokens."""
    settings: SettingsFormat | None = None
    """The harness's settings files. It is None once they have been applied."""
    applied: tuple[Rule, ...] = ()
    """The settings that were applied, each with its file, and any `UnappliedSetting`."""
    session: SessionPlace | None = None
    """For replay, the session whose user's settings also apply."""
    pinned: frozenset[tuple[ToolKind, str]] = frozenset()
    """The fields of `Behaviour` that a custom profile or a log gave, which no setting changes."""

    @property
    def is_main(self) -> bool:
        return "." not in self.name or self.is_as_shipped

    def under_settings(self, roots: Roots) -> "Profile":
        """The profile as the settings files in the first root change it."""
        tools, applied = self.tools, dict[Rule, None]()
        for change in self.settings.changes_for(roots, self.session) if self.settings else ():
            kinds = [kind for kind in change.kinds if (kind, change.field) not in self.pinned]
            if any(map(self.tool, kinds)) or not change.kinds:
                tools = tuple(change.edit(tool) if tool.kind in kinds else tool for tool in tools)
                applied |= dict.fromkeys(change.rules)
        if not applied:
            return self
        return replace(self, tools=tools, settings=None, applied=tuple(applied))

    def rule_denying(self, path: str) -> DenyRule | None:
        """The deny rule that keeps the agent from reading this absolute path, if one does."""
        reader = self.tool(ToolKind.READ)
        denied = reader.behaviour.denied if reader else None
        return denied(path) if denied else None

    def at_version(self, version: str | None) -> "Profile":
        """The profile with the tools that this version of the harness had, as far as we know."""
        numbers = _version_numbers(version or "")
        if not numbers:
            return self
        earlier = {
            tool.name: tool
            for before, tool in reversed(self.earlier_tools)
            if numbers < _version_numbers(before)
        }
        if not earlier:
            return self
        return replace(self, tools=tuple(earlier.get(tool.name, tool) for tool in self.tools))

    def tool(self, kind: ToolKind) -> Tool | None:
        return next((tool for tool in self.tools if tool.kind is kind), None)

    def tool_for(self, call: Call) -> Tool | None:
        named = (tool for tool in self.tools if call.tool in (tool.name, *tool.aliases))
        return next((tool for tool in named if not tool.handles or tool.handles(call.args)), None)

    def with_behaviour(
        self, changes: Mapping[ToolKind, Mapping[str, Any]], **fields: Any
    ) -> "Profile":
        """A variant of this profile, with other settings for some kinds of tool."""
        tools = tuple(tool.with_behaviour(**changes.get(tool.kind, {})) for tool in self.tools)
        return replace(self, tools=tools, **fields)

    def pinning(self, changes: Mapping[ToolKind, Mapping[str, Any]]) -> "Profile":
        """As `with_behaviour`, for values that outrank the harness's settings files."""
        fields = {(kind, name) for kind, values in changes.items() for name in values}
        return self.with_behaviour(changes, pinned=self.pinned | fields)

    def in_shell(self, dialect: ShellDialect) -> "Profile":
        """This profile, with its command lines read by another shell."""
        return self.with_behaviour({ToolKind.SHELL: {"shell": dialect}})

    def answer(self, context: Context) -> Answer:
        """Run the context's call. Bad input becomes the answer."""
        answer = self._answer(context)
        if unapplied := [rule for rule in self.applied if isinstance(rule, UnappliedSetting)]:
            notices = (Flag(FlagKind.MISLEADING, str(rule)) for rule in unapplied)
            answer = replace(answer, flags=(*answer.flags, *notices))
        if answer.error and answer.error.kind is ErrorKind.MISSING:
            with suppress(GrepglassError):
                return self._noting_sparse_checkout(answer, context)
        return answer

    def _noting_sparse_checkout(self, answer: Answer, context: Context) -> Answer:
        """Explain a file that is missing because of a sparse checkout.

        A harness's own error stays, with a flag. Our own tools give the true reason instead.
        """
        tool = self.tool_for(context.call)
        param = tool.param(Role.PATH) if tool else None
        typed = context.call.args.get(param.name) if param else None
        if not isinstance(typed, str) or not (
            rule := sparse_rule_for(context.resolve(typed), context.runner)
        ):
            return answer
        message = f"git tracks {typed}, but this sparse checkout leaves it out ({rule})"
        if self.evidence is Verification.OURS:
            return self._in_our_words(GrepglassError(ErrorKind.MISSING, message), context)
        return replace(answer, flags=(*answer.flags, Flag(FlagKind.MISLEADING, message)))

    def _answer(self, context: Context) -> Answer:
        call = context.call
        try:
            with system_limits():
                try:
                    answer = self._run(call, context)
                except Refusal as refusal:
                    answer = _failed(refusal, self.word_refusal(refusal, call))
                return self.finish(answer, context)
        except GrepglassError as error:
            return self._in_our_words(error, context)

    def _run(self, call: Call, context: Context) -> Answer:
        if tool := self.tool_for(call):
            try:
                return tool.run(tool.read_arguments(call.args), context)
            except ArgumentError as bad_argument:
                words = self.word_bad_argument(bad_argument, call)
                error: GrepglassError = bad_argument
        else:
            names = ", ".join(dict.fromkeys(tool.name for tool in self.tools))
            message = f"{self.name} has no tool {call.tool!r}; its tools are {names}"
            error = GrepglassError(ErrorKind.UNKNOWN_TOOL, message)
            words = self.word_unknown_tool(call)
        if words is None:
            raise error
        return _failed(error, words)

    def _in_our_words(self, error: GrepglassError, context: Context) -> Answer:
        """Word an error ourselves, so that it is never taken for the harness's own reply."""
        if error.kind in _OUR_OWN_REFUSALS:
            context.sources.clear()
        if self.evidence is Verification.OURS:
            backend = f" ({context.sources[0].backend})" if context.sources else ""
            return _failed(error, f"Error{backend}: {error.message}")
        answer = _failed(error, f"grepglass: {error.message}")
        return answer if error.kind in _OUR_OWN_REFUSALS else replace(answer, flags=(_OUR_WORDS,))


def _version_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"[0-9]{1,9}", version)))


def _failed(error: GrepglassError, text: str) -> Answer:
    return Answer(text, error=Failure(error.kind, error.message))
