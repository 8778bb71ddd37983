import random
import string
from dataclasses import dataclass
from typing import NamedTuple

import pytest

from grepglass.search.masking import masked, masked_fields, shortened

WORD, HEX = "Kp4wXn9cRb2e", "4be19c07d2a85f36e0b7c41d9a6f2358"
MIXED = "t7GhQ2xVb9LmZ4cRw8NpK3sYd6FjA1uE5oHi"

ANY_VALUE = [
    'DB_PASSWORD="%s"',
    "export PGPASSWORD=%s && psql",
    "SMTP_PASS=%s",
    "password: %s",
    "  db.password=%s",
    "secret_key   =  '%s'",
    'const apiKey: string = "%s";',
    'password: Optional[str] = "%s"',
    'var password string = "%s"',
    'password := []byte("%s")',
    "'password' => '%s',",
    '{"client_secret": "%s"}',
    '{\\"api_key\\": \\"%s\\"}',
    "config['secret'] = '%s'",
    "<password>%s</password>",
    '<add key="DbPassword" value="%s"/>',
    "- name: DB_PASSWORD\n  value: %s",
    "**Password**: `%s`",
    "ALTER ROLE app PASSWORD '%s';",
    "CREATE USER a IDENTIFIED BY '%s';",
    "deploy --password %s --verbose",
    "deploy --api-key=%s",
    "mysql -u root -p%s shop",
    "sshpass -p %s ssh host",
    "docker login -u me -p %s",
    "redis-cli -h db -a %s ping",
    "curl -s -u admin:%s https://example.com",
    "curl --user 'admin:%s' https://example.com",
    "echo %s | sudo -S true",
    "postgres://app:%s@db/shop",
    "redis://:%s@cache:6379/0",
    "app:%s@tcp(db:3306)/shop",
    'requests.get(url, auth=("me", "%s"))',
    "Cookie: sid=%s",
    'psk="%s"',
    "пароль: %s",
    "密码：%s",
    "define('DB_PASSWORD', '%s');",
    "machine example.com login me password %s",
    "db.example.com:5432:shop:app:%s",
    'ConvertTo-SecureString "%s" -AsPlainText',
    'password = """%s"""',
    'password = (\n    "%s"\n)',
    "ssh admin:%s@10.0.0.1",
]
ANY_RANDOM_VALUE = [
    "my password is %s.",
    "The password for the staging database is %s, thanks",
    "set the token to `%s`",
    "Here is my API key:\n%s",
    "password: |\n  %s",
    "| password | %s |",
    "ENV SERVICE_TOKEN %s",
    "requirepass %s",
    "dbpass=%s",
    '#define API_KEY "%s"',
    'os.Setenv("STRIPE_KEY", "%s")',
    'os.getenv("TOKEN", "%s")',
    'process.env.TOKEN || "%s"',
    "${DB_PASSWORD:-%s}",
    'client.setPassword("%s")',
    'if password == "%s":',
    "SECRET_KEY_BASE=%s",
    "Server=db;Uid=sa;Pwd=%s;Encrypt=true",
    "https://example.com/a?key=%s&page=2",
    "https://example.com/a?sv=1&sig=%s",
    "next=/a%%3Ftoken%%3D%s",
    "-H 'X-Api-Key: %s'",
    '-H "Authorization: Token %s"',
    '{"Authorization": "Bearer %s"}',
    "Authorization: Basic %s",
    "//registry.example.com/:_authToken=%s",
    "aws configure set aws_secret_access_key %s",
    'pattern="a\\npassword=%s\\nb"',
    "\x1b[31mpassword\x1b[0m=\x1b[1m%s\x1b[0m",
]


def assert_masked(form, secret):
    result = masked(form % secret)
    assert result.startswith(form.partition("%")[0][:-2])
    assert not any(secret[start : start + 4] in result for start in range(len(secret) - 3))


@pytest.mark.parametrize("secret", [WORD, HEX, "hunter", "p@ss/w0rd!", "correct-horse-battery"])
@pytest.mark.parametrize("form", ANY_VALUE)
def test_a_value_that_is_tied_to_its_label_is_masked_whatever_it_is(form, secret):
    assert_masked(form, secret)


@pytest.mark.parametrize("secret", [WORD, HEX, "3f2b8c1e-7b1c-4d22-9c3e-5a1b2c3d4e5f"])
@pytest.mark.parametrize("form", ANY_RANDOM_VALUE)
def test_a_random_value_is_masked_after_a_label_in_any_syntax(form, secret):
    assert_masked(form, secret)


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("rg ", "sk-" + "proj-a1b2c3d4e5f6g7h8", " ."),
        ("", "AKIA" + "ABCDEFGH12345678", ""),
        ("use ", "shpss_" + HEX, ""),
        ("use ", "dapi" + HEX, ""),
        ("https://api.example.com/v3/", HEX, ""),
        ('my password is "', "correcthorse", '"'),
        ("use ", "dop_v1_" + HEX * 2, ""),
        ("use ", "unheard_of_" + MIXED, ""),
        ("a(\\n ", "glpat" + "-" + MIXED[:20], ""),
        ("use ", "q7Rw/K2xVb9LmZ4c+w8NpK3sY/6FjA1uE5oHiT0z", " there"),
        ("use ", WORD, " as the password"),
        ("credentials: admin/", "word2024", ""),
        ("**Login:** me@example.com / ", "Summer2024!", " on staging"),
        ("**Password:**\n", "word2024", ""),
        ("`DB_PASSWORD`\n\n> ", "hunter22x", "\nThanks"),
        ("curl api.example.com/v3/", HEX, ""),
        ('connect("home", "', WORD, '");'),
        ("my password is ", "hunter22", ""),
        ("the creds are admin:", "sunshine2024", ""),
        ("the password is ", "Summer2024!", ""),
        ("deploy --db-password '", "two words", "' now"),
        ('password="', "p@ss w0rd;)", '"'),
        ("git clone https://", "0f3a9c1b" * 5, "@example.com/x.git"),
        ("mail ", "SG." + "a" * 22 + "." + "b" * 43, " sent"),
        ("post to ", "https://hooks.slack.com/" + "services/T000/B000/abcdef", ""),
        ("", "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0." + MIXED, ""),
        ("", "-----BEGIN " + "RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----", "\nok"),
    ],
)
def test_secrets_are_masked(before, secret, after):
    assert masked(before + secret + after) == f"{before}[masked]{after}"


@pytest.mark.parametrize(
    "alphabet",
    [
        string.ascii_letters + string.digits,
        string.ascii_letters + string.digits + "-_",
        string.ascii_letters + string.digits + "+/",
    ],
)
def test_nearly_every_long_random_token_is_masked_with_no_label(alphabet):
    chance = random.Random(1)
    tokens = ["".join(chance.choices(alphabet, k=40)) for _ in range(300)]
    assert sum(masked(f"try {token} now") != "try [masked] now" for token in tokens) <= 3


@pytest.mark.parametrize(
    "text",
    [
        "src/tokens.py:1204 matches",
        "src/auth/token.go:12:func Parse() {",
        "rg 'def check_password' src/auth",
        "rg -n password src/auth2/login.py",
        "the token is stale",
        "credentials: config/prod2024.json",
        "login: src/oauth2_flow/index.ts",
        "**Password**\nUsers reset it by mail.",
        "ls .cache/pip/" + HEX,
        "The password is hashed with argon2id, and the key is base64.",
        "git show " + "0f3a9c1b" * 5,
        "0f3a9c1b" * 5 + " Fix token refresh",
        "Fixed the token refresh in 0f3a9c1b",
        "sha256:" + "0f3a9c1b" * 8,
        f"build/{HEX}.js",
        f'"integrity": "sha512-{MIXED}"',
        "session 019a4f6e-7b1c-7d22-9c3e-5a1b2c3d4e5f",
        "rollout-2026-03-01T10-11-12-019a4f6e-7b1c-7d22-9c3e-5a1b2c3d4e5f.jsonl",
        "token = read_token(path)",
        'Grep pattern="password = " path="src"',
        'fields = ["password", "email"]',
        "password = form.password",
        "connect(user=user, password=password)",
        'password = os.environ["DB_PASSWORD"]',
        "password: string",
        "def login(user: str, password: str) -> Token:",
        "API_KEY=${API_KEY}",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "export API_KEY=<your key>",
        "postgres://app:${PASSWORD}@db/shop",
        "if token == other:",
        "tokens: 12345",
        "max_tokens=4096",
        'token_type = "refresh"',
        'sorted(rows, key="name")',
        "--- PASS: TestParseV2Header (0.00s)",
        "TestCheckpointV2_WritesSHA256ForEachFile",
        "useS3BucketForEC2InstanceProfileV2",
        "x86_64-unknown-linux-gnu",
        "convertI420ToNV12 Utf8ToUtf16Le R8G8B8A8Unorm Base64ToUint8",
        "ssh://git@example.com:22/a/b.git",
        "http://localhost:3000/@scope/name",
        "mkdir -p build && mysql shop",
        "deploy --password --verbose",
        "curl -u admin https://example.com/a",
    ],
)
def test_code_paths_and_hashes_are_left_as_they_are(text):
    assert masked(text) == text


@pytest.mark.parametrize("form", ANY_VALUE)
def test_masking_twice_changes_nothing(form):
    assert masked(form % "[masked]") == form % "[masked]"


def test_no_cut_leaves_part_of_a_secret():
    text = f"connect to postgres://app:{WORD}@db.example.com/shop\nand look"
    assert not any(WORD[:2] in shortened(text, width) for width in range(1, len(text)))
    assert shortened(text, 200, reveal=True) == text.replace("\n", " ")


def test_a_secret_that_one_field_labels_is_masked_in_all():
    class Row(NamedTuple):
        text: str
        count: int

    @dataclass(frozen=True)
    class Page:
        rows: list[Row]
        notes: dict[str, str]

    page = Page([Row("rg hunter2222 .", 1)], {"prompt": "the password is hunter2222"})
    assert masked_fields(page) == Page(
        [Row("rg [masked] .", 1)], {"prompt": "the password is [masked]"}
    )
