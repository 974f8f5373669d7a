"""What an HTTP request does, by its method and address."""

import re

from runner.guard.command import UNKNOWN, Command
from runner.guard.patterns import fits
from runner.guard.tables import RULES, listed

_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
_CURL_BODY = listed("curl_body_flags")
_CURL_VALUES = _CURL_BODY + listed("curl_value_flags")
_WGET_BODY = ("--post-data", "--post-file", "--body-data", "--body-file")
_FIELDS = ("-f", "-F", "--field", "--raw-field", "--input")
_LONGEST_ADDRESS = 1000
_HOST = r"(?:\w+://)?(?:[^/@]*@)?(\[[^\]]*\]|[^/:?]*)"


def is_local(address: str) -> bool:
    """Whether a host name or URL means this machine."""
    found = re.match(_HOST, address)
    return found is not None and fits(found[1] or "localhost", "|".join(listed("local_hosts")))


def kind(command: Command) -> str | None:
    request = _request(command)
    if not request or request[0] in _METHODS[:3]:
        return None
    method, addresses = request
    if addresses and all(map(is_local, addresses)) and command.program not in ("gh", "glab"):
        return None
    paths = [re.split("[?#]", address)[0].strip("/")[-_LONGEST_ADDRESS:] for address in addresses]
    requests = [f"{method} /{path}" for path in paths]
    if any(path.endswith("graphql") for path in paths):
        body = " ".join([*command.args, command.stdin or ""])
        if re.search(r"\bmutation\b", body):
            requests = [f"MUTATION {name}" for name in re.findall(r"\b(\w++)\s*+\(", body)]
        elif "{" in body and not re.search(f"query=[@{UNKNOWN}]", body):
            return None
    for name, rule in RULES.items():
        if any(re.fullmatch(line, request) for line in rule.get("requests", "").splitlines() for request in requests):
            return name
    return "outside-write"


def _request(command: Command) -> tuple[str, list[str]] | None:
    match command.program, command.args[:1]:
        case "curl", _:
            sends = command.values(*_CURL_BODY) and not command.has("-G", "--get")
            usual = "PUT" if command.values("-T", "--upload-file") else "POST" if sends else "GET"
            stated = command.values("-X", "--request")
            addresses = _addresses(command.plain(*_CURL_VALUES) + command.values("--url"))
        case "wget", _:
            usual, stated = "POST" if command.has(*_WGET_BODY) else "GET", command.values("--method")
            addresses = _addresses(command.plain(*_WGET_BODY, "-O", "--header"))
        case "http", _:
            words = command.plain("-a", "--auth", "-A", "-o", "--output", "--session", "--raw", "-p", "--timeout")
            stated = [word for word in words[:1] if word.upper() in _METHODS]
            addresses, items = words[len(stated) :][:1], words[len(stated) + 1 :]
            sends_item = any(re.match(r"[^:=@]+(:=|=(?!=)|@)", item) for item in items)
            usual = "POST" if sends_item or command.stdin or command.has("--raw") else "GET"
        case "gh" | "glab", ["api"]:
            usual, stated = "POST" if command.values(*_FIELDS) else "GET", command.values("-X", "--method")
            addresses = command.plain(*_FIELDS, "-X", "--method", "-H", "--header", "-q", "--jq", "--hostname")[1:]
        case "az", ["rest"]:
            usual, stated = "GET", command.values("-m", "--method")
            addresses = command.values("-u", "--url", "--uri")
        case _:
            return None
    return (stated[-1] if stated else usual).upper(), addresses


def _addresses(words: list[str]) -> list[str]:
    """The values of flags that are not listed here are among the words."""
    return [word for word in words if "://" in word] or [
        word for word in words if re.match(rf"{UNKNOWN}|localhost|[\w.-]+(:\d|\.[a-z]+/)|\d+\.\d+\.\d", word)
    ]
