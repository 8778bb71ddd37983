import pytest

from grepglass.search.sessions.reports.masking import masked


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("rg ", "sk-" + "proj-a1b2c3d4e5f6g7h8", " ."),
        ("", "AKIA" + "ABCDEFGH12345678", ""),
        ('DB_PASSWORD="', "hunter22", '"'),
        ('{\\"api_key\\": \\"', "abcd-efgh", '\\"}'),
        ("my password is ", "hunter22", ""),
        ("postgres://app:", "s3cret", "@db/shop"),
        ("Authorization: Bearer ", "abcdefghijklmnop", ""),
        ("key ", "0f3a" * 10, ""),
    ],
)
def test_secrets_are_masked(before, secret, after):
    assert masked(before + secret + after) == f"{before}[masked]{after}"


@pytest.mark.parametrize(
    "text", ["src/tokens.py:1204 matches", "rg 'def check_password' src/auth", "the token is stale"]
)
def test_code_and_paths_are_not(text):
    assert masked(text) == text
