import json

import pytest
from click.testing import CliRunner

from grepglass.tui.cli.search import command

from support.semantic import SHOP


@pytest.fixture
def search(tree):
    root = str(tree(SHOP))
    return lambda *args, typed=None: CliRunner().invoke(command, ["--root", root, *args], typed)


def test_the_exit_status_tells_found_from_nothing_from_error(search):
    queries = ("rain", "zebra", "")
    assert [search(query, "--json").exit_code for query in queries] == [0, 1, 2]


def test_a_query_can_come_from_standard_input(search):
    reply = json.loads(search("-", "--json", typed="Refunds fail\nin charge_card").stdout)
    assert [result["path"] for result in reply["results"]] == ["shop/billing.py"]


def test_scores_are_broken_down(search, no_model):
    heading, first, *_ = search("rain", "--scores").stdout.split("\n")
    assert heading.split() == ["total", "keyword", "vector", "boost", "file"]
    assert first.split()[2:] == ["0.00", "+0.14", "shop/weather.py:1", "rain"]
