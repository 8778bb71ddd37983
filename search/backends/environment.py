"""The environment variables that a confined child process gets."""

import locale
import os
from functools import cache

_INHERITED = ("PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "LD_LIBRARY_PATH", "TZ")
_PREFERRED_LOCALE = "C.UTF-8"
_UTF8_LOCALES = (_PREFERRED_LOCALE, "en_US.UTF-8", "UTF-8")


def child_environment() -> dict[str, str]:
    """A few of our own variables, and a locale that reads UTF-8 and sorts by code point."""
    variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    name = utf8_locale()
    if name == _PREFERRED_LOCALE:
        variables["LC_ALL"] = name
    elif name:
        # Only the character set is taken from this locale, so sorting and messages stay C's.
        variables["LC_CTYPE"] = name
    return variables


@cache
def utf8_locale() -> str | None:
    """The name of a UTF-8 locale that this machine has. Older Macs lack C.UTF-8."""
    current = locale.setlocale(locale.LC_CTYPE)
    for name in _UTF8_LOCALES:
        try:
            locale.setlocale(locale.LC_CTYPE, name)
        except locale.Error:
            continue
        locale.setlocale(locale.LC_CTYPE, current)
        return name
    return None
