from grepglass.search.scope.recent import RecentValues


def test_the_oldest_values_make_room_and_a_replaced_one_counts_once():
    recent = RecentValues(10)
    for key, size in [("a", 4), ("b", 4), ("a", 6)]:
        recent.put(key, size, size)
    assert list(map(recent.get, "ab")) == [6, 4]
    recent.put("c", 3, 3)
    assert list(map(recent.get, "abc")) == [6, None, 3]
    recent.put("d", 11, 11)
    assert list(map(recent.get, "acd")) == [None, None, 11]
