"""Which files hold secrets, judged by name alone."""

import re

# Credential stores, as they lie in a home folder. A repository of dotfiles holds them under the same names.
STORES = (
    ".aws/credentials",
    ".aws/sso",
    ".azure/accessTokens.json",
    ".azure/msal_token_cache.json",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".config/gcloud",
    ".config/gh/hosts.yml",
    ".docker/config.json",
    ".dockercfg",
    ".gem/credentials",
    ".git-credentials",
    ".gnupg",
    ".kube/config",
    ".my.cnf",
    ".netrc",
    ".password-store",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".ssh",
    ".vault-token",
)

_NAMES = re.compile(
    r"""
      \.env(?:[._-].*)? | .+\.env | \.envrc | \.dev\.vars(?:\..*)?
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)? | ssh_host_\w+_key
    | .+\.(?:key|pem|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|tfstate|tfstate\.backup)
    | _netrc | \.htpasswd | kubeconfig | \.secrets | credentials\.tfrc\.json
    | \.?(?:credentials|secrets)\.(?:json|ya?ml|toml|ini)
    | (?:client_secret|service[_-]?account)[\w.-]*\.json
    """,
    re.VERBOSE,
)
# A template, the public half of a key, or a program or page that is merely named after one.
_HARMLESS = re.compile(
    r"""
      (?:^|[._-]) (?:example|sample|template|tmpl|tpl|dist|defaults|schema|pub|public|pubkey) (?:$|[._-])
    | (?:^|[._-]) (?:ca|cacerts?|certs?|certificate|chain|fullchain|bundle) \.pem$
    | \.(?:md|rst|py|[cm]?[jt]s|go|rs|rb|java)$
    """,
    re.VERBOSE,
)
_IN_STORE = tuple(f"/{store.lower()}/" for store in STORES)


def is_secret_file(path: str) -> bool:
    """Whether a path, written with slashes, names a `.env` file, a key or a credential store."""
    path = f"/{path.lower()}"
    name = path.rpartition("/")[2]
    if _NAMES.fullmatch(name) and not _HARMLESS.search(name):
        return True
    return "/." in path and any(store in f"{path}/" for store in _IN_STORE)
