"""Decides whether an import or a path names a file, a namespace or a dependency."""

import posixpath
import re
from collections.abc import Sequence

from grepglass.search.scope.definitions import (
    DefinitionKind,
    Reference,
    ReferenceForm,
    SourceFile,
    Visibility,
    language_of,
)
from grepglass.search.sessions.changes.change import Change, ChangeKind

_ALIASES = ("", "@", "~", "crate", "self", "super")
"""These start a path without naming a folder."""


def names_dependency(word: str, change: Change, reference: Reference, file: SourceFile) -> bool:
    is_in_scope = file.path.startswith(posixpath.dirname(change.path))
    is_package = re.search(rf"""(?:^\w+ |["']){re.escape(word)}(?![\w-])""", reference.context)
    return reference.form is ReferenceForm.IMPORT and is_in_scope and bool(is_package)


def names_namespace(change: Change, reference: Reference, file: SourceFile) -> bool:
    if change.kind is not ChangeKind.REMOVED or not reference.is_code:
        return False
    if change.definition.owner:
        return change.title in file.lines[reference.line - 1]
    return reference.form is ReferenceForm.IMPORT and file.language == language_of(change.path)


def names_file(
    change: Change, reference: Reference, file: SourceFile, others: Sequence[str]
) -> bool:
    """Whether a reference names the file that was removed.

    `others` are the remaining paths that have the same name in them, and may be meant instead.
    """
    assert change.definition.kind is DefinitionKind.FILE
    name, extension = change.name, change.definition.signature
    is_import = reference.form is ReferenceForm.IMPORT
    if is_import and reference.context.startswith(("using ", "global using ")):
        return False  # C# and C++ name a namespace so, whatever folder its files are in.
    text = _as_path(reference.context, name) if is_import else file.lines[reference.line - 1]
    whole_name = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
    if not (found := re.search(rf"((?:[\w@~.-]*(?:/|\\|::))*){whole_name}(\.\w+)?", text)):
        return False
    prefix, has_extension = found[1], found[2] == extension
    if extension and not has_extension:
        language = language_of(change.path)
        is_module = (
            language.family == file.language.family and language.visibility is not Visibility.FOLDER
        )
        if not (is_import and is_module):
            return False
    gone = change.path.removesuffix(extension)
    rivals = [
        stem
        for path in others
        for stem in _stems(path, name)
        if not has_extension or path == stem + extension
    ]
    if prefix.startswith(("./", "../")) and (is_import or has_extension):
        meant = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), prefix, name))
        return meant == gone and gone not in rivals
    parts = [part for part in re.split(r"/|\\|::", prefix) if part.strip(".") not in _ALIASES]
    if not (parts or has_extension or "-" in name or (is_import and _is_visible(gone, file))):
        return False
    ending = "/".join([*parts, name])
    fitting = [stem for stem in (*rivals, gone) if _ends_alike(stem, ending)]
    return (
        gone in fitting
        and gone not in rivals
        and max(fitting, key=lambda stem: _nearness(stem, file)) == gone
    )


def _as_path(statement: str, name: str) -> str:
    """Writes `from .shop import tax` as `./shop/tax`. A quoted path stays as it is."""
    if quoted := re.search(r"""["'<]([^"'>]*)["'>]""", statement):
        return quoted[1]
    module, _, names = statement.removeprefix("from ").partition(" import ")
    path = f"{module.rstrip('.')}.{name}" if name in re.findall(r"\w+", names) else module
    dots = len(module) - len(module.lstrip("."))
    return "./" * bool(dots) + "../" * (dots - 1) + path.lstrip(".").replace(".", "/")


def _stems(path: str, name: str) -> list[str]:
    """The file or the folders on a path that have the name, less any extension."""
    return [
        path[: found.end()] for found in re.finditer(rf"(?:^|/){re.escape(name)}(?=[./])", path)
    ]


def _ends_alike(stem: str, ending: str) -> bool:
    """Whether two paths agree, allowing one to have more folders in front, such as `src/`."""
    return f"/{stem}".endswith(f"/{ending}") or ("/" in stem and ending.endswith(f"/{stem}"))


def _is_visible(gone: str, file: SourceFile) -> bool:
    """Whether a bare `import json` in the file could mean the removed module, not a library."""
    folder = posixpath.dirname(gone)
    return folder in ("", "src", "lib", "include", posixpath.dirname(file.path))


def _nearness(stem: str, file: SourceFile) -> int:
    return len(posixpath.commonpath([stem, file.path]))
