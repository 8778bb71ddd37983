"""Finds the dependencies that a project's manifest declares."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from grepglass.search.scope.definitions.definition import Definition, DefinitionKind, squeezed

_REQUIREMENT = r"(?P<name>[A-Za-z][\w.-]*)(?P<version>[^\"\n]*)"
_TOML_TABLE = r"(?m)^\[[^\]\n]*dependencies\]$(?:\n(?!\[).*)*"
_TOML_ENTRY = r"(?m)^(?P<name>[\w-]+)(?:\.\w+)? *=(?P<version>.*)"
_WHOLE = r"(?s).+"
_MANIFESTS = (
    # The file's name, the parts of it that list dependencies, and one entry there.
    ("package.json", r'"\w*ependencies": *\{[^}]*', r'"(?P<name>[^"]+)": *(?P<version>"[^"]*")'),
    ("pyproject.toml", r'(?m)^[\w-]* *= *\[(?:"[^"]*"|[^\]"])*', rf'"{_REQUIREMENT}(?<=\d)"'),
    ("pyproject.toml", r'(?m)^dependencies *= *\[(?:"[^"]*"|[^\]"])*', rf'"{_REQUIREMENT}"'),
    ("requirements*.txt", _WHOLE, rf"(?m)^{_REQUIREMENT}"),
    ("Cargo.toml", _TOML_TABLE, _TOML_ENTRY),
    ("go.mod", _WHOLE, r"(?m)^(?:require |\t)(?P<name>\S+) (?P<version>v\S+)"),
    ("Gemfile", _WHOLE, r"(?m)^\s*gem ['\"](?P<name>[\w-]+)['\"](?P<version>.*)"),
    ("*.csproj", _WHOLE, r'<PackageReference Include="(?P<name>[^"]+)"(?P<version>[^>]*)'),
    (
        "pom.xml",
        r"(?s)<dependency>.*?</dependency>",
        r"(?s)<groupId>(?P<name>[^<]+)(?P<version>.*)",
    ),
    ("build.gradle*", _WHOLE, r"['\"](?P<name>[\w.]+):(?P<version>[\w.-]+:[\w.$-]+)['\"]"),
)


def dependencies_in(path: str, text: str) -> Iterator[Definition]:
    """A dependency's body is its version."""
    found: set[int] = set()
    for glob, part, entry in _MANIFESTS:
        if not fnmatchcase(posixpath.basename(path), glob):
            continue
        for listing in re.finditer(part, text):
            for match in re.compile(entry).finditer(text, *listing.span()):
                if match.start() not in found:
                    found.add(match.start())
                    line = text.count("\n", 0, match.start("name")) + 1
                    version = squeezed(match["version"])
                    yield Definition(
                        match["name"], DefinitionKind.DEPENDENCY, line, line, body=version
                    )
