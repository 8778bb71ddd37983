"""Finds the log formats by listing the harnesses' folders."""

import importlib
import importlib.util
import pkgutil
from functools import cache

from grepglass.search import harnesses
from grepglass.search.logs.files import HEAD_RECORDS, LogFile
from grepglass.search.logs.format import LogFormat
from grepglass.search.logs.tool_names import ToolNames

_QUICK_LOOK = 12


@cache
def log_formats() -> dict[str, LogFormat]:
    """Give every format by its name, in the order in which they are tried on a file."""
    formats: list[LogFormat] = []
    for folder in pkgutil.iter_modules(harnesses.__path__):
        module = f"{harnesses.__name__}.{folder.name}.log"
        if folder.ispkg and importlib.util.find_spec(module):
            formats.append(importlib.import_module(module).LOG_FORMAT)
    return {log_format.name: log_format for log_format in sorted(formats, key=_most_specific_first)}


def detect_format(file: LogFile) -> LogFormat | None:
    """Find the format that the file's content is in, if there is one."""
    formats = log_formats().values()
    file.set_head_length(_QUICK_LOOK)
    found = next((each for each in formats if each.recognises(file)), None)
    # A later record may still show that the log is a fork's, or that of no generic format.
    if found and not found.is_generic and not type(found).__subclasses__():
        return found
    file.set_head_length(HEAD_RECORDS)
    return next((each for each in formats if each.recognises(file)), None)


def tool_names_of(harness: str) -> ToolNames:
    """Give a harness's tool names. An unknown agent may have any harness's editing tools."""
    known = log_formats().get(harness)
    if known and not known.is_generic:
        return known.tools
    everyone = [log_format.tools for log_format in log_formats().values()]
    return ToolNames(
        editors=tuple(tool for names in everyone for tool in names.editors),
        patchers=tuple(tool for names in everyone for tool in names.patchers),
    )


def _most_specific_first(log_format: LogFormat) -> tuple[bool, int]:
    """A fork comes before the format that it extends, and the generic formats come last."""
    return log_format.is_generic, -len(type(log_format).__mro__)
