"""What a log's reader must know of a harness's tools: which ones edit, and their older names."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from grepglass.search.logs.edit_arguments import edits_from
from grepglass.search.logs.edits import ApplyPatch, FileEdit
from grepglass.search.logs.fields import first_string
from grepglass.search.logs.session import Arguments, LoggedCall
from grepglass.search.model import Call

_PATCH_TEXT = ("input", "patch", "patchText", "patch_text")


@dataclass(frozen=True)
class ToolNames:
    """Translates a harness's logged calls into calls to replay, and into edits."""

    editors: tuple[str, ...] = ()
    """The tools that change the file that their arguments name."""
    patchers: tuple[str, ...] = ()
    """The tools that take a `*** Begin Patch` text."""
    spawners: tuple[str, ...] = ()
    """The tools that start a subagent."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """Today's name for each older name of a tool."""
    renamed_arguments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each tool, by today's name: today's name for each older name of an argument."""

    def calls_to_replay(self, tool: str, args: Arguments) -> tuple[Call, ...]:
        """Give the logged call in today's names, or nothing if its arguments are only text."""
        if isinstance(args, str):
            return ()
        tool = self.renamed.get(tool, tool)
        if renamed := self.renamed_arguments.get(tool):
            args = {renamed.get(name, name): value for name, value in args.items()}
        return (Call(tool, args),)

    def starts_a_subagent(self, call: LoggedCall) -> bool:
        """Whether the log shows that a subagent ran for the call."""
        has_succeeded = call.text is not None and not call.is_error
        # The same tool may also list, steer or check on subagents.
        is_start = call.tool in self.spawners and call.argument("action") in ("", "run", "spawn")
        return bool(call.started_subagent) or (has_succeeded and is_start)

    def requested_edits(self, tool: str, args: Arguments) -> tuple[FileEdit, ...]:
        """Give the changes that the call sets out to make."""
        if tool in self.patchers:
            patch = args if isinstance(args, str) else first_string(args, *_PATCH_TEXT)
            if patch:
                return (ApplyPatch(patch),)
        if tool in self.editors and not isinstance(args, str):
            return edits_from(args)
        return ()
