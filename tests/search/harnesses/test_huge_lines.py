import pytest

from grepglass.search import Engine
from grepglass.search.harnesses.translation import translate
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.pages import MAX_LINE_BYTES


@pytest.mark.parametrize("profile", ["claude-code", "grok-build", "kimi-code", "pi"])
def test_no_size_is_stated_for_a_line_that_we_hold_only_in_part(tree, profile):
    engine = Engine(tree({"wide.txt": "x" * (MAX_LINE_BYTES + 999) + "\n"}), profile=profile)
    values = {Role.PATH: "wide.txt", Role.OFFSET: 1, Role.LIMIT: 1}
    reply = engine.call(translate(engine.profile, ToolKind.READ, values, engine.roots.cwd).call)
    assert reply.error.kind == "limit"
    assert reply.text.endswith("line 1 is over 16 MB, too long to measure")
