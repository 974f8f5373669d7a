"""What credentials look like, as data.

Every pattern starts with a literal, which is searched for at memory speed, and every repetition is bounded, so a scan
is linear in the text.
"""

_ALNUM = "[A-Za-z0-9]"
_URLSAFE = "[A-Za-z0-9_-]"

# The kind, the issuer's prefix, and what follows the prefix.
TOKENS = (
    ("AWS access key", "AKIA", "[A-Z0-9]{16}"),
    ("AWS access key", "ASIA", "[A-Z2-7]{16}"),
    ("age key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    ("Anthropic key", "sk-ant-", f"{_URLSAFE}{{20,300}}"),
    ("Azure storage key", "AccountKey=", "[A-Za-z0-9+/]{86}=="),
    ("DigitalOcean token", "dop_v1_", "[a-f0-9]{64}"),
    ("Docker token", "dckr_pat_", f"{_URLSAFE}{{27,64}}"),
    *(("GitHub token", f"gh{letter}_", f"{_ALNUM}{{30,255}}") for letter in "pousr"),
    ("GitHub token", "github_pat_", "[A-Za-z0-9_]{36,255}"),
    ("GitLab token", "glpat-", f"{_URLSAFE}{{20,300}}"),
    ("Google API key", "AIza", f"{_URLSAFE}{{35}}"),
    ("Google OAuth secret", "GOCSPX-", f"{_URLSAFE}{{28}}"),
    ("Google OAuth token", "ya29.", f"{_URLSAFE}{{40,2000}}"),
    ("Groq key", "gsk_", f"{_ALNUM}{{48,64}}"),
    ("Hugging Face token", "hf_", f"{_ALNUM}{{34,40}}"),
    ("JSON web token", "eyJ", rf"{_URLSAFE}{{10,500}}+\.eyJ{_URLSAFE}{{10,4000}}+\.{_URLSAFE}{{20,1000}}"),
    ("npm token", "npm_", f"{_ALNUM}{{36}}"),
    ("OpenAI key", "sk-", f"(?:(?:proj|svcacct|admin|or-v1)-{_URLSAFE}{{32,300}}|{_ALNUM}{{32,100}})"),
    ("PyPI token", "pypi-AgE", f"{_URLSAFE}{{50,1000}}"),
    ("SendGrid key", "SG.", rf"{_URLSAFE}{{22}}\.{_URLSAFE}{{43}}"),
    ("Shopify token", "shpat_", "[a-fA-F0-9]{32}"),
    ("Slack token", "xox", r"[abeprs]-\d{1,15}-[A-Za-z0-9-]{10,200}"),
    ("Slack webhook", "hooks.slack.com/services/", f"T[A-Z0-9]{{8,12}}/B[A-Z0-9]{{8,12}}/{_ALNUM}{{24}}"),
    ("Stripe key", "sk_live_", f"{_ALNUM}{{20,250}}"),
    ("Stripe key", "rk_live_", f"{_ALNUM}{{20,250}}"),
    ("Vault token", "hvs.", f"{_URLSAFE}{{90,300}}"),
)

# What follows is matched against lower-case text.
_WAYS_TO_ASSIGN = (
    r"""\\?["']?\]?(?:: ?(?:str|string))?[ \t]{0,20}(?::=|:-|=>|[:=])[ \t]{0,20}(?:b?\\?["'`])?""",
    r"""["'], ?(?:default ?= ?)?["']|["']?[\])]? ?(?:or|\|\||\?\?) ?["']""",  # the fallback for a variable
    r"""\(["']""",  # a setter
    r""">|["'] value=["']|\r?\n[ +]{1,20}value: ["']?""",  # XML, and a container's variables
)
_ASSIGNED = f"(?:{'|'.join(_WAYS_TO_ASSIGN)})"
_AFTER_A_USER = r""" ?=? ?\(["'][^"'\n]{1,80}["'], ?["']"""
_KEY_OF = ("api", "access", "account", "app", "auth", "client", "encryption", "master", "private", "secret", "signing")
_NO_LOGIN = ("next", "page", "lock", "change", "client", "request", "idempotency", "continuation", "sync", "csrf")
# The kind, the word that ends a secret's name, and what stands between that word and the value.
NAMES = (
    ("password", "passw", f"(?:or)?d{_ASSIGNED}"),
    ("password", "auth", _AFTER_A_USER),
    ("password", "login", _AFTER_A_USER),
    ("password", "authorization", f"{_ASSIGNED}basic "),
    ("secret", "secret", _ASSIGNED),
    ("token", "token", "".join(f"(?<!{of}token)(?<!{of}[_-]token)" for of in _NO_LOGIN) + _ASSIGNED),
    ("key", "key", "(?:" + "|".join(f"(?<={of}key)|(?<={of}[_-]key)" for of in _KEY_OF) + f"){_ASSIGNED}"),
    ("bearer token", "bearer ", ""),
)
VALUE = r"""[^\s"'`\\,;<>(){}\[\]\x1b]"""

URL_PASSWORD = r"""://(?P<user>[^\s:/@"']{0,100}):(?P<password>[^\s/@,"']{3,300})@(?P<host>[\w.-]{1,255})"""

KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Between two lines of a key may stand quotes, escapes, a log's prefix or a PEM header, but not the end of a hunk.
KEY_GAP = 120
_GAP = rf"(?:(?!-----[BE]|\ndiff |\n@@)[\s\S]){{0,{KEY_GAP}}}?"
_KEY_LINE = rf"{_GAP}[A-Za-z0-9+/]{{40,20000}}+={{0,2}}"
_SHORT_KEY_LINE = r"""(?:\\[rn]|[\s"'+-]){1,40}+[A-Za-z0-9+/]{16,39}+={0,2}(?=[\r\n"'\\]|\Z)"""
PRIVATE_KEY = (
    rf"{KEY_HEADER}(?:{_KEY_LINE}|{_SHORT_KEY_LINE})(?:{_KEY_LINE}){{0,400}}+(?:{_GAP}-----END [A-Z0-9 ]{{1,40}}-----)?"
)
