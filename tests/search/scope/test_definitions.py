import pytest

from grepglass.search.scope.definitions import defined_names


@pytest.mark.parametrize(
    "code",
    [
        "    async def target(self):",
        "class target(Base):",
        "target: int = 3",
        "export default async function target<T>(",
        "export const target = (a) => a",
        "res.target = function (code) {",
        "  target(config) {",
        "func (s *Server) target(w Writer) {",
        "pub(crate) fn target() {",
        "pub struct target<T> {",
        "static int *target(struct page *p)\n{",
        "    public List<String> target(int a) throws Oops {",
        "#define target(x) x",
    ],
)
def test_a_definition_is_found(code):
    assert defined_names(code.encode() + b"\n") == [b"target"]


@pytest.mark.parametrize(
    "code",
    [
        "    target = 3",
        "    target(1)",
        "  if (target) {",
        "const target = require('target')",
        "exports.target = target;",
        "    struct target *page;",
        "    class that holds the answer",
    ],
)
def test_a_use_is_not_a_definition(code):
    assert defined_names(code.encode() + b"\n") == []
