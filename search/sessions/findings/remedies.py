"""Restates a remedy, which we ran on our own copy of the files, for the agent's machine."""

import os
import shlex
from typing import Any

from grepglass.search.engine import Engine
from grepglass.search.logs.folders import is_windows_path
from grepglass.search.model import Call
from grepglass.search.pipeline.params import Role
from grepglass.search.sessions.calls import AuditedCall


def as_the_agent_would_call(remedy: Call | None, call: AuditedCall, engine: Engine) -> Call | None:
    """The remedy with the log's own paths, so that it works from the folder that `call` ran in."""
    if not (remedy and (tool := engine.profile.tool_for(remedy))):
        return None
    root, folder = engine.roots.cwd, call.session_folder
    if call.command and is_windows_path(folder):
        folder = folder.replace("\\", "/")  # Git Bash drops an unquoted backslash.

    def restated(value: Any) -> Any:
        return value.replace(root, folder) if isinstance(value, str) else value

    args = {name: restated(value) for name, value in remedy.args.items()}
    if call.has_drifted:
        command = tool.param(Role.COMMAND)
        if place := tool.param(Role.WORKDIR) or tool.param(Role.PATH):
            args[place.name] = os.path.normpath(os.path.join(folder, args.get(place.name) or "."))
        elif command and not args[command.name].startswith("cd "):
            args[command.name] = f"cd {shlex.quote(folder)} && {args[command.name]}"
    return Call(remedy.tool, args)
