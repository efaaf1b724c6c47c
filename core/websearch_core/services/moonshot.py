"""Moonshot's two kinds of account, each shared by a search engine and a page reader."""

from typing import Any

from ..text.typed import is_unset, word
from .service import Service

_REGIONS = {"cn": "https://api.moonshot.cn/v1", "global": "https://api.moonshot.ai/v1"}


class KimiPlatform(Service):
    """The account that Moonshot's search and its page reader share."""

    url = _REGIONS["cn"]
    other_hosts = ("api.moonshot.ai",)
    key_variables = ("MOONSHOT_API_KEY",)
    advice = {
        "auth": "the key was refused; check MOONSHOT_API_KEY. An account on moonshot.ai, not moonshot.cn, needs "
        f'region="global" or WEBSEARCH_KIMI_URL={_REGIONS["global"]}'
    }

    def __init__(self, *args: Any, region: str | None = None, **kwargs: Any) -> None:
        """`region` is `cn` (moonshot.cn, the default) or `global` (moonshot.ai). Their accounts are separate."""
        if not is_unset(region) and word(region) not in _REGIONS:
            raise ValueError(f"region must be 'cn' or 'global', not {region!r}")
        kwargs["base_url"] = kwargs.get("base_url") or _REGIONS.get(word(region))
        super().__init__(*args, **kwargs)


class KimiSubscription(Service):
    """The account that Kimi Code's search and its page reader share."""

    url = "https://api.kimi.com/coding/v1"
    other_hosts = ("api.kimi.ai",)
    advice = {
        "auth": "Kimi Code refused access; sign in again with /login in Kimi Code and pass the new token, "
        "or check the subscription key"
    }
