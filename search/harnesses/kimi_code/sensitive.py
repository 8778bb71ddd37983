"""What Kimi Code keeps from the model: some files silently, by glob, and others by name."""

import os
import re
from dataclasses import replace
from typing import TypeVar

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.selection import Selection
from grepglass.search.pipeline.source import Source
from grepglass.search.pipeline.tool import Refusal
from grepglass.search.scope.area import VCS_FOLDERS, Scope

S = TypeVar("S", bound=Source)

RULE = Rule("the sensitive-file filter")

_KEYS = ("id_rsa", "id_ed25519", "id_ecdsa")
_COPIES = ("bak", "backup", "copy", "disabled", "key", "old", "orig", "pem", "save", "tmp")
_KEY_ENDINGS = ("", "[-_]*", *(f".{copy}" for copy in _COPIES))
_SENSITIVE = re.compile(
    r"\.env(?:\.(?!(?:example|sample|template)\Z).*)?"
    rf"|(?:credentials|{'|'.join(_KEYS)})(?:[-_].*|\.(?:{'|'.join(_COPIES)}))?",
    re.DOTALL,
)

SCOPE = Scope(
    dotfiles=True,
    dot_folders=True,
    excluded_by_default=VCS_FOLDERS,
    excluded=(
        "**/.env",
        *(f"**/{key}{ending}" for key in _KEYS for ending in _KEY_ENDINGS),
        *(f"**/{cloud}/credentials{inner}" for cloud in (".aws", ".gcp") for inner in ("", "/**")),
    ),
)


def is_sensitive(path: str) -> bool:
    return bool(_SENSITIVE.fullmatch(os.path.basename(path).lower()))


def hide_sensitive(found: Selection[S]) -> tuple[Selection[S], list[str]]:
    """Hide the sensitive files. Return the other results, and the paths of those files."""
    withheld = dict.fromkeys(filter(is_sensitive, found.paths))
    return found.hide_unless(lambda path: path not in withheld, Cause.EXCLUDED, RULE), list(
        withheld
    )


def with_scope(context: Context, *, include_ignored: bool) -> Context:
    if not include_ignored:
        return context
    scope = replace(context.behaviour.effective_scope, gitignore=False, ignore_files=())
    return context.with_behaviour(scope=scope)


def resolve(typed: str | None, context: Context) -> str:
    if typed == "":
        raise Refusal(ErrorKind.BAD_ARGUMENT, "Path cannot be empty")
    return context.resolve(typed)
