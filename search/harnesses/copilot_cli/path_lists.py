"""How Copilot CLI rewrites a long list of paths, or of counts, to make it shorter."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import takewhile

from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tracked_text import Text, TrackedText, joined, quote

OMITTED = "[omitted "
SEE_ORIGINAL = "; see original output for full results]"

_EXTENSIONS_NAMED = 8
_LIST_MARGIN = 512
_TOP_COUNTS = 20
_DIGITS = re.compile(r"([0-9]+)")


def shared_folder(names: Iterable[str]) -> str:
    """The deepest folder that all the names have in common, as they are printed."""
    levels = zip(*(name.split("/")[:-1] for name in names), strict=False)
    shared = takewhile(lambda parts: len(set(parts)) == 1, levels)
    return "/".join(parts[0] for parts in shared)


def under(folder: str) -> str:
    return f" under {folder}" if folder else ""


def below(name: str, folder: str) -> str:
    return name.removeprefix(f"{folder}/") if folder else name


def extensions_line(names: Iterable[str]) -> str:
    commonest = Counter(map(_extension, names)).most_common(_EXTENSIONS_NAMED)
    return f"[extensions: {', '.join(f'{name}={count}' for name, count in commonest)}]"


def grouped_paths(label: str, files: Mapping[str, Hit]) -> TrackedText:
    """Group the paths by their first folder below the shared one. Nothing is left out."""
    folder = shared_folder(files)
    groups: dict[str, list[tuple[str, Hit]]] = {}
    for name, hit in files.items():
        first, slash, rest = below(name, folder).partition("/")
        group = "/".join(filter(None, [folder, first if slash else ""])) or "."
        groups.setdefault(group, []).append((rest if slash else first, hit))
    lines: list[Text] = [f"[{label}: {len(files)} path(s){under(folder)}; grouped by directory]"]
    for group in sorted(groups, key=lambda group: (-len(groups[group]), group)):
        members = sorted(groups[group], key=lambda member: _natural_key(member[0]))
        lines += ["", f"{group}/ ({len(members)} path(s))"]
        lines += ("  " + quote(hit, name) for name, hit in members)
    return joined([*lines, "", extensions_line(files)])


def sampled_paths(label: str, files: Mapping[str, Hit], limit: int) -> TrackedText:
    """List as many paths as fit, those with the rarest extension first."""
    folder, counts = shared_folder(files), Counter(map(_extension, files))
    names = sorted(files, key=lambda name: (counts[_extension(name)], _natural_key(name)))
    header = f"[{label}: {len(files)} path(s){under(folder)}; concrete paths]"
    footer = extensions_line(files)

    def reply(kept: list[TrackedText]) -> TrackedText:
        omitted = len(files) - len(kept)
        notice = [f"{OMITTED}{omitted} path(s){SEE_ORIGINAL}"] if omitted else []
        return joined([header, *kept, *notice, footer])

    room = limit - _LIST_MARGIN
    kept = fit_lines((quote(files[name], below(name, folder)) for name in names), size=room).kept
    while kept and Measure.BYTES.of(reply(kept)) > room:
        kept.pop()
    return reply(kept)


def top_counts(files: Mapping[str, Hit], counts: Mapping[str, int]) -> TrackedText:
    """Show the files and the folders that have the most matches. `counts` is by printed name."""
    folder_matches, folder_files = Counter[str](), Counter[str]()
    for name, count in counts.items():
        folder = os.path.dirname(name) or "."
        folder_matches[folder] += count
        folder_files[folder] += 1
    header = (
        f"[grep count: {sum(counts.values())} match(es) across {len(files)} file(s) with matches]"
    )
    lines: list[Text] = [header, "", "Top files by match count:"]
    lines += (f"{counts[name]:8}  " + quote(files[name], name) for name in _top(counts))
    if len(files) > _TOP_COUNTS:
        lines.append(f"  ... {len(files) - _TOP_COUNTS} more file(s) omitted")
    lines += ["", "Top directories by match count:"]
    lines += (
        f"{folder_matches[folder]:8} in {folder_files[folder]} file(s)  {folder}"
        for folder in _top(folder_matches)
    )
    if len(folder_matches) > _TOP_COUNTS:
        lines.append(f"  ... {len(folder_matches) - _TOP_COUNTS} more directories omitted")
    return joined([*lines, "", extensions_line(files)])


def _top(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))[:_TOP_COUNTS]


def _extension(name: str) -> str:
    return os.path.splitext(name)[1] or "[no extension]"


def _natural_key(name: str) -> list[tuple[str, int]]:
    """Byte order, but runs of digits compare as numbers."""
    key: list[tuple[str, int]] = []
    for index, part in enumerate(_DIGITS.split(name)):
        is_number = index % 2 == 1
        key += [("0", int(part))] if is_number else [(character, 0) for character in part]
    return key
