from grepglass.search.backends.matcher import parse_counts


def test_counts_that_span_many_pieces_are_all_read():
    counts = {f"src/folder/{number}.c": number % 7 for number in range(20_000)}
    output = "".join(f"{path}\0{count}\n" for path, count in counts.items())
    assert parse_counts(output.encode()) == counts
