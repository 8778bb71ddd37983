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
        ("key ", "0f3aZ" * 8, ""),
        ("deploy --password ", "hunter", " --verbose"),
        ("deploy --api-key=", "abc", ""),
        ("deploy --db-password '", "two words", "' now"),
        ("mysql -u root -p", "hunter", " shop"),
        ("sshpass -p ", "hunter", " ssh host"),
        ("docker login -u me -p ", "hunter", ""),
        ("curl -s -u admin:", "hunter", " https://example.com"),
        ("curl --user 'admin:", "hunter", "' https://example.com"),
        ('password="', "p@ss w0rd;)", '"'),
        ("export PGPASSWORD=", "p@ssword", " && psql"),
        ("https://app:", "p@ss", "@example.com/x"),
        ("mail ", "SG." + "a" * 22 + "." + "b" * 43, " sent"),
        ("post to ", "https://hooks.slack.com/" + "services/T000/B000/abcdef", ""),
        ("", "-----BEGIN " + "RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----", "\nok"),
    ],
)
def test_secrets_are_masked(before, secret, after):
    assert masked(before + secret + after) == f"{before}[masked]{after}"


@pytest.mark.parametrize(
    "text",
    [
        "src/tokens.py:1204 matches",
        "rg 'def check_password' src/auth",
        "the token is stale",
        "git show " + "0f3a9c1b" * 5,
        "sha256:" + "0f3a9c1b" * 8,
        "session 019a4f6e-7b1c-7d22-9c3e-5a1b2c3d4e5f",
        "token = read_token(path)",
        "password: string",
        "if token == other:",
        "tokens: 12345",
        "mkdir -p build && mysql shop",
        "deploy --password --verbose",
        "curl -u admin https://example.com/a",
    ],
)
def test_code_paths_and_hashes_are_left_as_they_are(text):
    assert masked(text) == text
