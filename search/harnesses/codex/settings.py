"""The setting of Codex that changes what a search returns."""

import tomllib
from collections.abc import Iterator

from grepglass.search.harnesses.settings_files import (
    SettingsFiles,
    SettingsFormat,
    ToolChange,
    shell_cap,
)
from grepglass.search.model import BYTES_PER_TOKEN


def _changes(settings: SettingsFiles) -> Iterator[ToolChange]:
    if (found := settings.get(int, "tool_output_token_limit")) and found.value > 0:
        yield shell_cap(found.rule, found.value * BYTES_PER_TOKEN)


SETTINGS = SettingsFormat(
    project_files=(".codex/config.toml",),
    repository_files=(".codex/config.toml",),
    user_files=("config.toml",),
    user_folder=r"(.*)/(?:archived_)?sessions/",
    parse=tomllib.loads,
    changes=_changes,
)
