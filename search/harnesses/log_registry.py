"""Finds the log formats by listing the harnesses' folders."""

import importlib
import importlib.util
import pkgutil
from functools import cache

from grepglass.search import harnesses
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import LogFormat


@cache
def log_formats() -> dict[str, LogFormat]:
    """Every format by its harness's name, forks before what they were forked from."""
    folders = (folder for folder in pkgutil.iter_modules(harnesses.__path__) if folder.ispkg)
    modules = (f"{harnesses.__name__}.{folder.name}.log" for folder in folders)
    formats = [
        importlib.import_module(m).LOG_FORMAT for m in modules if importlib.util.find_spec(m)
    ]
    formats.sort(key=lambda log_format: -len(type(log_format).__mro__))
    return {log_format.harness: log_format for log_format in formats}


def detect_format(file: LogFile) -> LogFormat | None:
    return next((found for found in log_formats().values() if found.recognises(file)), None)
