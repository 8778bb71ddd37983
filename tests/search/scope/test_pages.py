from io import BytesIO

import pytest
from hypothesis import given, strategies as st

from grepglass.search import GrepglassError
from grepglass.search.scope.pages import PAGE_BYTES, PagedFile, open_text

LENGTHS = st.sampled_from(
    [0, 1, 900, 20_000, PAGE_BYTES - 1, PAGE_BYTES, 3 * PAGE_BYTES, 1_200_000]
)


@given(st.lists(LENGTHS, max_size=8), st.booleans(), st.integers(1, 9))
def test_pages_and_lines_both_give_back_the_file(lengths, final_newline, first):
    data = "\n".join("é" * (n // 2) + "x" * (n % 2) for n in lengths).encode()
    data += b"\n" * final_newline
    lines, file = BytesIO(data).readlines(), PagedFile(__file__, "f", data)
    assert list(file.lines(first)) == lines[first - 1 :]
    assert file.index().lines_known == len(lines)
    pages = [b"".join(file.page(n).lines) for n in range(1, file.pages_known + 1)]
    assert "".join(page.decode() for page in pages).encode() == data
    assert all(len(page) <= PAGE_BYTES for page in pages)
    if all(len(line) <= PAGE_BYTES for line in lines):
        assert all(page.endswith(b"\n") for page in pages[:-1])


def test_only_as_much_is_indexed_as_is_read(tree):
    path = tree({"big": "line\n" * 2_000_000}) / "big"
    file = open_text(str(path), "big")
    assert next(file.lines()) == b"line\n"
    assert not file.complete
    assert file.index().lines_known == 2_000_000


def test_a_file_that_vanishes_is_named(tree):
    path = tree({"a": "line\n"}) / "a"
    file = open_text(str(path), "a")
    path.unlink()
    with pytest.raises(GrepglassError, match="a: no such file"):
        next(file.lines())
