"""Made-up credentials, built at run time so that no scanner finds one in this repository."""

import random
import string

ALNUM = string.ascii_letters + string.digits


def noise(length, alphabet=ALNUM):
    return "".join(random.Random(length).choices(alphabet, k=length))


def private_key_lines():
    body = noise(64 * 6 + 22, ALNUM + "+/") + "=="
    lines = [body[at : at + 64] for at in range(0, len(body), 64)]
    return ["-----BEGIN RSA " + "PRIVATE KEY-----", *lines, "-----END RSA " + "PRIVATE KEY-----"]


GITHUB = "ghp_" + noise(36)
TOKENS = [
    GITHUB,
    "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "sk-ant-" + "api03-" + noise(93) + "AA",
    "sk-" + "proj-" + noise(120),
    "sk-" + noise(48),
    "github_pat_" + noise(22) + "_" + noise(59),
    "glpat-" + noise(20),
    "AIza" + noise(35),
    "xoxb-" + "2718281828-3141592653-" + noise(24),
    "sk_live_" + noise(24),
    "npm_" + noise(36),
    "hf_" + noise(34),
    "eyJ" + noise(30) + ".eyJ" + noise(80) + "." + noise(43),
]
# What stands before the secret, the secret, and what stands after it.
IN_CONTEXT = [
    *(("use ", token, " here") for token in TOKENS),
    ("\x1b[31m", GITHUB, "\x1b[0m"),
    ('{"text": "one\\n', GITHUB, '\\n"}'),
    ("鍵は", GITHUB, "です"),
    ('İ db_password = "', noise(18), '"'),
    ("export AWS_SECRET_ACCESS_KEY=", noise(40, ALNUM + "+/"), ""),
    ('  "apiKey": "', noise(32, "0123456789abcdef"), '",'),
    ("client_secret: ", noise(30), " # rotate"),
    ('token: str = "', noise(26), '"'),
    ("Authorization: Bearer ", noise(44), ""),
    ("Authorization: Basic ", noise(28), ""),
    ('os.environ.get("STRIPE_SECRET", "', noise(32), '")'),
    ("process.env.API_KEY ?? '", noise(32), "';"),
    ('os.getenv("DB_PASSWORD") or "', noise(20), '"'),
    ("${DB_PASSWORD:-", noise(20), "}"),
    ("<password>", noise(16), "</password>"),
    ('<add key="ApiKey" value="', noise(24), '"/>'),
    ("- name: DB_PASSWORD\n  value: ", noise(22), "\n"),
    ('source.setPassword("', noise(18), '");'),
    ('requests.get(url, auth=("admin", "', noise(20), '"))'),
    ("postgres://app:", "hunter" + "22", "@db.shop.io/main"),
    ("redis://:", noise(21), "@cache:6379"),
]
