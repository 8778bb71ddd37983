from hypothesis import given, strategies as st

from grepglass.search.semantic.passages import MAX_BYTES, cut_passages

PIECES = st.sampled_from(["word ", "\n", "\n\n", "    x\r\n", "é" * 333, "字" * 401, "a" * 700])


@given(st.lists(PIECES, max_size=30).map("".join))
def test_passages_cover_the_text_in_whole_characters(text):
    data = text.encode()
    passages = [data[start:end] for start, end in cut_passages(data)]
    assert "".join(passage.decode() for passage in passages) == text
    assert max(map(len, passages)) <= MAX_BYTES


def test_a_cut_falls_between_functions_rather_than_inside_one():
    body = "    statement = with_some_length()\n\n" * 16
    data = f"def first():\n{body}def second():\n{body}".encode()
    assert [data[start : start + 10] for start, _ in cut_passages(data)] == [
        b"def first(",
        b"def second",
    ]
