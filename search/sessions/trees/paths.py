"""Carries paths between the machine that made a log and the tree that it is replayed on."""

import os
import re
import shlex
from dataclasses import dataclass
from typing import Any

from grepglass.search.model import Call
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.roots import as_prefix

_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|(?:\\.|[^'"\\])+|.""", re.DOTALL)
_PLACES = (Role.PATH, Role.FILES, Role.WORKDIR, Role.GLOB)


@dataclass(frozen=True, slots=True)
class LogFolder:
    """The folder that a session ran in, as its log spells it."""

    path: str

    def shown(self, path: str, cwd: str | None = None) -> str:
        """Relative to the folder if inside it, as a reply's rows are; else in full."""
        base = self.path
        path = path if path.startswith("/") else os.path.join(cwd or base, path)
        if _DRIVE.match(base):
            base, path = base.replace("\\", "/"), path.replace("\\", "/")
            path = path[max((drive.start() for drive in _DRIVE.finditer(path)), default=0) :]
        base, path = os.path.normpath(base), os.path.normpath(path)
        return "." if path == base else path.removeprefix(as_prefix(base))

    def moved(self, call: Call, tool: Tool, cwd: str | None, root: str) -> Call:
        """The call, made in `cwd`, as one that stands alone with `root` for this folder."""
        args, here = dict(call.args), self._local(cwd or self.path, None, root)
        for param in tool.params:
            value = args.get(param.name)
            if param.role is Role.COMMAND and isinstance(value, str):
                needs_cd = here != root and not tool.param(Role.WORKDIR)
                args[param.name] = f"cd {shlex.quote(here)} && " * needs_cd + self._line(
                    value, root
                )
            elif param.role in (Role.PATH, Role.WORKDIR) and here != root:
                if isinstance(typed := value or ".", str):
                    args[param.name] = self._local(typed, cwd, root)
            elif value and (
                param.role in _PLACES or (param.role, tool.kind) == (Role.PATTERN, ToolKind.FIND)
            ):
                args[param.name] = self._rerooted(value, root)
        return Call(call.tool, args)

    def _local(self, path: str, cwd: str | None, root: str) -> str:
        return os.path.normpath(os.path.join(root, self.shown(path, cwd)))

    def _rerooted(self, value: Any, root: str) -> Any:
        if isinstance(value, list):
            return [self._rerooted(each, root) for each in value]
        if not isinstance(value, str):
            return value
        if os.path.isabs(value) or _DRIVE.match(value):
            return self._local(value, None, root)
        return value.replace("\\", "/") if _DRIVE.match(self.path) else value

    def _line(self, command: str, root: str) -> str:
        """Swap the folder's name for the root's, quoted to suit the place where it stands."""
        folder = self.path.rstrip("/")
        if folder in (root, ""):
            return command
        names = "|".join(map(re.escape, (folder, folder.replace(" ", "\\ "))))
        mention = re.compile(rf"(?<![\w./-])(?:{names})(?![\w.-])")
        spellings = {"'": root.replace("'", "'\\''"), '"': re.sub(r'["$`\\]', r"\\\g<0>", root)}

        def swapped(part: re.Match[str]) -> str:
            return mention.sub(lambda _: spellings.get(part[0][0], shlex.quote(root)), part[0])

        return _QUOTED.sub(swapped, command)


def file_name(path: str) -> str:
    """The last part of a path from any system."""
    return path[max(path.rfind("/"), path.rfind("\\")) + 1 :]
