"""Tells a read that the agent chose to end early from one that a limit cut."""

import re

from grepglass.search.harnesses.profile import Profile
from grepglass.search.harnesses.translation import values_of
from grepglass.search.model import Cause, Reply
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind


def is_chosen_range(reply: Reply, profile: Profile) -> bool:
    """Tell whether a read ends just where the agent asked, and not at a limit of the harness."""
    tool = profile.tool_for(reply.call)
    if not tool or not reply.rows or not reply.rows[-1].line:
        return False
    values = values_of(tool, reply.call)
    if tool.kind is ToolKind.SHELL:
        from grepglass.search.shell import classify

        command = str(values.get(Role.COMMAND, ""))
        # A program's cut is named by its own command, such as `head -n 20`.
        cuts = (str(group.rule) for group in reply.groups or () if group.cause is Cause.CAP)
        is_own = all(cut.split()[0] in re.findall(r"\w+", command) for cut in cuts)
        return is_own and classify(command) is ToolKind.READ
    return tool.kind is ToolKind.READ and values.get(Role.LIMIT) == reply.shown
