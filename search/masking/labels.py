"""Finds secrets by what stands beside them: a label, or their place in a URL or a command.

The more firmly the syntax ties a value to its label, the less the value has to look like a secret.
After `password="`, any text is one. A few words away from "password", only a random word is.
"""

import re
from collections.abc import Iterator

from grepglass.search.masking.shapes import MASK, Span, is_hash, looks_chosen, looks_random

_IN_OTHER_LANGUAGES = (
    "senha|contraseña|mot de passe|kennwort|wachtwoord|пароль|密码|パスワード|비밀번호"
)
_LABEL = re.compile(
    rf"{_IN_OTHER_LANGUAGES}|login with|"
    r"pass(?:w(?:or)?d|phrase|code|wort)?|pwd?|secret|token|cred(?:ential)?s?|key|bearer|basic"
    r"|auth(?:orization)?|cookie|(?-i:sessionid|SESS(?:ION)?ID)|sig(?:nature)?"
    r"|salt|pat|pin|psk|identified by",
    re.IGNORECASE,
)
_NAME_END = re.compile(r"[\w-]{0,40}")
_NAME_START = re.compile(r"[\w-]*$")
# These names are used for nothing but secrets. A plain `key`, `token` or `pass` is often code.
_SURE_NAME = re.compile(
    rf"(?:{_IN_OTHER_LANGUAGES}|(?-i:^PIN)|"
    r"passw(?:or)?[dt]|passphrase|passcode|psk|secret|identified by|\w[_-](?:pass|pwd?)"
    r"|requirepass|(?:api|access|auth|private|secret|signing|encryption|master|licen[cs]e"
    r"|refresh|bot)[_-]?(?:key|token)|(?-i:TOKEN|^PASS|^Pwd)|^--(?:token|pass))[_\d]*$",
    re.IGNORECASE,
)

_QUOTED = (
    r"""(?P<quote>["]{3}|\\{0,3}["'`“‘])(?P<quoted>(?:\\.|[^\n\\]){1,300}?)(?:(?P=quote)|[”’])"""
)
_BARE = r"""\\{0,3}["'`]?(?P<bare>[^\s"'`]{0,300}[^\s"'`\\])"""
_VALUE = rf"(?:{_QUOTED}|{_BARE})"
# These may stand between a label and its value: a closing quote or bracket, a type, the
# scheme of a header, and a call or prefix that wraps a string.
_CLOSE = r"""(?:\\{0,3}["'`]|[\]*)])*"""
_TYPE = r"(?::[ \t]*[\w&\[\]|.?' ]{1,30}?|[ \t]+(?:string|\[\]byte))"
_SCHEME = r"(?:(?i:bearer|basic|token|bot|apikey)[ \t]+)?"
_WRAPPER = r"""(?:[\w.:\[\]]{0,30}\(\s{0,40}(?=["'`])|[bruf@](?=["']))?"""
# This follows the label in `a = "x"`, `a: x`, `<a>x</a>` and `name="a" value="x"`.
_ASSIGNED = re.compile(
    rf"""{_CLOSE}(?:{_TYPE}?[ \t]*(?P<sign>[:?]=|=>|<-|=(?![=~]))"""
    r"|[ \t]*[:：](?![:/-])\**|>(?=[^<\n]+</)"
    rf"""|[\s,]+["']?value["']?[ \t]*[=:])[ \t]*{_SCHEME}{_WRAPPER}{_VALUE}"""
)
# This follows it in `a is x`, `set("a", "x")`, `a == "x"`, `| a | x |` and `a x`, and from the
# line after a label in Markdown.
_FOLLOWS = re.compile(
    rf"{_CLOSE}(?:(?:[ \t]+[\w'-]+){{0,6}}?(?:[ \t]+(?:is|was|to|be)\b:?|:)\s+(?:[|>]-?\s+)?"
    r"|:?[*`]{0,3}(?<=[*`])[ \t\r]*\n[\s>-]{0,9}"
    rf"|[ \t]*(?:\|\||[,(|]|[-=!]=+|->|:-|\?\?|[-–—→] )[ \t]*|(?P<space>[ \t]+)){_SCHEME}{_VALUE}"
)
_NEARBY_WORD = re.compile(r"(?<![\w/.-])[\w!@#$%^&*+-]{10,}(?![\w/(]|\.\w)")
_NEARBY = 60
_IS_STATED = re.compile(r" (?:is|was):? [\"'“‘]")
_PASSWORD_LABEL = re.compile("passw|pw|cred|secret", re.IGNORECASE)
_WORD_AND_NUMBER = re.compile(r"(?![0-9a-f]+$)[A-Za-z]{4,}\d{2,}[!@#$%*]?")

_KEYWORDS = (
    "str|string|bytes|bool|boolean|int|number|any|none|null|nil|undefined|true|false|yes|no|await"
    "|new|required|optional|text|varchar|inherit|write|read|bearer|basic|example|redacted"
)
# These stand in for a secret, as do `${NAME}`, `<your key>` and `***`.
_PLACEHOLDER = re.compile(
    rf"(?:{_KEYWORDS})\W*$|\$[{{(]|\$[A-Z_]+$|\$[a-z_]+$|\{{\{{|\{{[\w.]*\}}|<[\w -]+(?:>|$)"
    rf"|%[\w(]$|\W+$|x+$|your[_ -]|![a-z]+$|password$|\\?\[masked|--?[a-z]",
    re.IGNORECASE,
)
# This matches a call, an attribute, a name such as `sha256`, any plain name, or a path.
_CODE = re.compile(
    r"[&*!@]?[A-Za-z_][\w.:]*(?:[(\[<{].*)|[&*]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]+\d?)+!?"
    r"|(?i:(?:[a-z]+[_-])*(?:sha|md|utf|base|aes|[hre]s|oauth|u?int|argon|pbkdf|ed|http/|x|v)-?"
    r"[\d.]+[a-z_-]*)"
    r"|[&*]?[A-Za-z_]+|[(\[{].*|(?:~|\.{0,2})/[\w./-]*|\w+://.*|[\w./-]+\.[a-z]{1,4}(?::.*)?"
)
_NUMBER_OR_SLUG = re.compile(r"[\d.,:_-]+[a-z]{0,6}|[a-z]+(?:[_/-][a-z]+)+[_-]?\d{1,2}")

_SAME_COMMAND = r"\b[^\n|;&]{0,300}?\s"
_PLACES = tuple(
    map(
        re.compile,
        (
            # These are in addresses.
            r"://[^\s/:@]{0,80}:(?!\d+/)(?P<bare>[^\s\"'`]{1,200})@(?=[\w\[$])",
            r"://(?P<bare>(?=[^\s/:@]*\d)[^\s/:@]{12,200})(?::[\w-]*)?@",
            r"\b\w{1,40}:(?!//)(?P<bare>[^\s\"'`]{1,200})@"
            r"(?:tcp\(|unix\(|localhost|\d+\.\d+\.\d+\.\d)",
            r"(?i:\b(?:set-)?cookie)[\"']?: *[\"']?[\w.-]+=(?P<bare>[^\n\"'`]+)",
            r"/(?:webhooks?|hooks|bot\d+:)[\w/]*?(?P<bare>(?=[\w-]*\d)[\w-]{24,})",
            # This is a user's name and password, as people write them.
            r"(?i:\b(?:cred(?:ential)?s|log ?in|account)(?:[*`]{0,2}:| with| as| are| is))\W{1,5}"
            r"[\w.@-]{1,60} ?/ ?(?P<bare>(?=[^\s/]*\d)[A-Za-z][\w!@#$%^&*+-]{5,60})(?![\w/-]|\.\w)",
            # These are in commands, and in files of passwords.
            rf"\b(?:mysql|mariadb)[\w-]*{_SAME_COMMAND}-p{_VALUE}",
            rf"\b(?:smbclient{_SAME_COMMAND}-U ?\w+%|openssl{_SAME_COMMAND}-k ){_VALUE}",
            rf"\b(?:sshpass|mongo\w*|login|sqlcmd|unzip){_SAME_COMMAND}-[pP] ?{_VALUE}",
            rf"\b(?:redis-cli{_SAME_COMMAND}-a|ldap\w+{_SAME_COMMAND}-w) {_VALUE}",
            rf"\b(?:curl|http){_SAME_COMMAND}(?:-[a-zA-Z]*[uUa] ?|--(?:proxy-)?user[ =]|--auth )"
            rf"""\\?["']?[^\s:]*:(?!//){_BARE}""",
            r"(?m)^[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[\w-]+:(?P<bare>[^\s:]+)$",
            r"(?<!\S)\w{1,40}/(?P<bare>[^\s/@]{6,100})@[\w./-]+:\d{4}",
            rf"\b(?:ConvertTo-SecureString(?: -String)?|net user \w+|login \w+ password) {_VALUE}",
            rf"\becho (?:-n )?{_VALUE} *\|[^\n|]{{0,100}}(?:sudo -S|--password-stdin|--with-token)",
            rf"""(?i:auth|login)\w{{0,10}}[ =]*\(+["'][^\n"']+["'], *{_QUOTED}""",
        ),
    )
)
"""In these places a value is a credential, though no label says so."""


def labelled_secrets(text: str) -> Iterator[Span]:
    for place in _PLACES:
        for match in place.finditer(text):
            if not _PLACEHOLDER.match(match[group := _value_group(match)]):
                yield match.span(group)
    for label in _LABEL.finditer(text):
        if _is_whole_word(label):
            yield from _secrets_of(label)


def _is_whole_word(label: re.Match[str]) -> bool:
    """A label is one word of a name, as in `apiKey` and `DB_PASS`, but not `keyboard`."""
    text, (start, end) = label.string, label.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    is_known = text[max(0, start - 7) : end].lower().endswith(("apikey", "requirepass"))
    may_be_joined = len(label[0]) > 4 or is_known or after in ("=", ":")
    starts = may_be_joined or not before.isalpha() or label[0][0].isupper()
    return starts and not (after.islower() or (after.isupper() and label[0].isupper()))


def _secrets_of(label: re.Match[str]) -> Iterator[Span]:
    text, (start, end) = label.string, label.span()
    head = _NAME_START.findall(text[max(0, start - 40) : start])[0].rpartition("\n")[2]
    tail = _NAME_END.findall(text[end : end + 40])[0]
    name, end = head + label[0] + tail, end + len(tail)
    if text.endswith("--- PASS", 0, end):  # This is a test's verdict.
        return
    is_sure = bool(_SURE_NAME.search(name))
    for pattern in (_ASSIGNED, _FOLLOWS):
        if match := pattern.match(text, end):
            start_of_value, value = match.start(_value_group(match)), _value_of(match)
            if _is_secret(value, match, name, is_sure=is_sure):
                yield start_of_value, start_of_value + len(value)
                return
    line_start = text.rfind("\n", max(0, start - _NEARBY), start)
    around = max(line_start, start - _NEARBY, 0), end + 2 * _NEARBY
    for word in _NEARBY_WORD.finditer(text, *around):
        is_mixed = not (word[0].islower() or word[0].isupper() or word[0].isalpha())
        is_password = _PASSWORD_LABEL.match(label[0]) and _WORD_AND_NUMBER.fullmatch(word[0])
        is_likely = (is_mixed and looks_random(word[0])) or (is_password and not _is_code(word[0]))
        if word.start() < end + _NEARBY and is_likely:
            yield word.span()


def _is_secret(value: str, match: re.Match[str], name: str, *, is_sure: bool) -> bool:
    if not value or _PLACEHOLDER.match(value) or value.startswith(MASK[:-1]):
        return False
    parts = match.groupdict()
    is_assigned = match.re is _ASSIGNED
    is_quoted = bool(parts["quoted"]) or match[0].startswith(">")
    if is_quoted and value.startswith(" ") and value.endswith("="):  # It lies between two strings.
        return False
    is_flag = name.startswith("--") and bool(parts.get("space") or parts.get("sign"))
    is_code = _is_code(value)
    if is_sure and not _names_a_secret(value):
        is_setting = name.isupper() and match[0].startswith("=")
        if is_flag or (is_assigned and (is_quoted or is_setting or not is_code)):
            return is_quoted or is_flag or len(value) > 3
        # A plain word is a password in YAML, in a connection string, and in SQL's quotes.
        ends_there = match.string[match.start("bare") + len(value) :][:1] in ("", "\n", "\r", ";")
        is_plain = value.isalpha() and value.islower() and len(value) > 3
        if is_assigned and is_plain and ends_there and not match[0].startswith(" "):
            return True
        is_stated = _IS_STATED.match(match[0]) or (name.isupper() and not name.endswith("TOKEN"))
        if is_quoted and is_stated and "/" not in value:
            return True
    if is_code or " " in value or _NUMBER_OR_SLUG.fullmatch(value):
        return False
    if is_hash(value):
        return len(value) >= 16 or (is_assigned and len(value) >= 12)
    if is_sure or name.lower() in ("token", "pass", "pwd", "pw", "key", "bearer"):
        return len(value) >= (6 if is_sure else 8) and looks_chosen(value)
    is_one_word = is_assigned and not re.search(r"[_.:/-]", value)
    return len(value) >= 10 and (looks_random(value) or (is_one_word and looks_chosen(value)))


def _is_code(value: str) -> bool:
    return bool(_CODE.fullmatch(value)) and not (value.isalpha() and looks_random(value))


def _names_a_secret(value: str) -> bool:
    """Whether a value is the name of a variable that holds one, as in `password=db_password`."""
    is_name = re.fullmatch(r"[A-Za-z_.]+", value) and (value.isupper() or "." in value)
    return bool(is_name and _LABEL.search(value))


def _value_group(match: re.Match[str]) -> str:
    return "quoted" if match.groupdict().get("quoted") else "bare"


def _value_of(match: re.Match[str]) -> str:
    """A bare value ends before the next setting or tag, and before closing punctuation."""
    if match["quoted"]:
        return match["quoted"]
    return re.split(r"</|[;&,][\w ]+=", match["bare"])[0].rstrip(".,;:)]}")
