"""MiMo Code's sessions. They are like opencode's, but subagents share their parent's session."""

from collections.abc import Iterable

from grepglass.search.harnesses.opencode.log import OpencodeLog
from grepglass.search.logs.fields import mapping, mappings
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home
from grepglass.search.logs.tool_names import ToolNames


class MimoCodeLog(OpencodeLog):
    name = "mimo-code"
    tools = ToolNames(
        editors=OpencodeLog.tools.editors,
        patchers=OpencodeLog.tools.patchers,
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
            or any("agentID" in mapping(m, "info") for m in mappings(file.first, "messages"))
        )


LOG_FORMAT = MimoCodeLog()
