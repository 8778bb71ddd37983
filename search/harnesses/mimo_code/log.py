"""MiMo Code's sessions, which are opencode's with every agent in one session."""

from collections.abc import Iterable

from grepglass.search.harnesses.opencode.log import OpencodeLog
from grepglass.search.logs.fields import table, tables
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, ToolNames


class MimoCodeLog(OpencodeLog):
    harness = "mimo-code"
    tools = ToolNames(
        edits=dict.fromkeys(OpencodeLog.tools.edits, "file_path"),
        patches=OpencodeLog.tools.patches,
        renamed_arguments={"read": {"filePath": "file_path"}},
    )
    total_field = "matches"

    def locate(self, home: Home) -> Iterable[LogFile]:
        if home.environment.get("MIMOCODE_HOME"):
            base = home.folder("", "MIMOCODE_HOME") / "data"
        else:
            base = home.folder(".local/share", "XDG_DATA_HOME") / "mimocode"
        chosen = home.environment.get("MIMOCODE_DB")
        return [base / chosen] if chosen else base.glob("mimocode*.db")

    def recognises(self, file: LogFile) -> bool:
        return super().recognises(file) and (
            "agent_id" in file.tables.get("message", ())
            or "queue" in file.first
            or any("agentID" in table(m, "info") for m in tables(file.first, "messages"))
        )


LOG_FORMAT = MimoCodeLog()
