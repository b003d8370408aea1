"""What the name of a variable, key or flag says about its value."""

import re
from functools import lru_cache

STEMS = "pass|pw|secret|token|credential|licen[cs]e|dsn|dockerconfigjson|key|auth|string|salt"
"""Every name that may be a secret's holds one of these, so a text can be searched for them first."""

# These two read a name's letters and digits alone, in lower case.
_MAY_BE_SECRET = re.compile(
    r"(passw(or)?d|passphrase|pass|pwd?|secret|token|credentials?|licen[cs]e|dsn|dockerconfigjson|[a-z]key"
    r"|authorization|masterauth|connectionstring|stringdata|salt|keybase)s?"
    r"(data|value|hash|b64|base64|\d+|prod(uction)?|stag(e|ing)|dev|test|old|new|previous)?$"
)
_LOOKS_LIKE_ONE = re.compile(
    r"^(existing|automount|topologykey|imagepullsecrets|selectorkey|labelkey)|.tokens$"
    r"|(by|com|^proxy|^fastcgi|^uwsgi|^scgi|^grpc|^memcached)pass$"
)
_SECRET = re.compile(
    r"(?i)(passw(or)?d|pass(phrase)?|secret|token|(api|secret|access|private|license)[_.-]?key|masterauth|(root|bind)pw)$"
)
# In Helm values, `tlsSecret` is the name of a Secret, and `secretKey` that of a key in one.
_NAMES_A_SECRET_OBJECT = re.compile(r"[a-z](?<!client)(?<!Client)(?<!shared)Secret$|^secret$|^secretKey$")
_PUBLIC_KEY = re.compile(
    r"(?i)(.*[._-])?(url|type|name|project|server|host|hostname|port|user|username|database|region|endpoint|bucket|"
    r"insecure|enableOCI|namespace|crt|pub|known_hosts)"
)
_PLACEHOLDER = re.compile(
    r"(?is)\s*|true|false|null|none|\d{1,4}|.*(\$[({]|\{\{|%\().*|\$\w[\w.:-]*|<.*>|ENC\[.*|vault:.*|/.*|\{\}"
)


@lru_cache(maxsize=4096)
def may_be_secret(name: str) -> bool:
    letters = re.sub(r"[^a-z0-9]", "", name.lower())
    return bool(_MAY_BE_SECRET.search(letters)) and not _LOOKS_LIKE_ONE.search(letters)


def is_secret(name: str, value: str) -> bool:
    """Certainly: the name leaves no doubt, and the value is the thing itself."""
    is_secrets_name = may_be_secret(name) and _SECRET.search(name) and not _NAMES_A_SECRET_OBJECT.search(name)
    return bool(is_secrets_name) and not is_placeholder(value)


def is_public_key_of_secret(key: str) -> bool:
    """A Secret often holds the address and user name beside the password."""
    return bool(_PUBLIC_KEY.fullmatch(key))


def is_placeholder(value: str) -> bool:
    """It is a switch, a path, a template or ciphertext, or says where the real value comes from."""
    return bool(_PLACEHOLDER.fullmatch(value))
