"""The names of entries. They carry the format's version, and only a hash of anything that could be secret."""

import hashlib
import json


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]


def entry(kind: str, *parts: str) -> str:
    return ":".join(("websearch", "v1", kind, *parts))
