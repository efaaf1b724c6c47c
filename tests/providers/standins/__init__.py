"""A stand-in for each engine's service, written from descriptions of the service and sharing no code with its adapter.

Each one refuses a key in the wrong place, unknown fields and values past its limits, and notes what it was asked in
neutral terms, so that one test can hold every engine to the same meaning.
"""

from . import apis, chinese, collections, google_relays, mcp_tools, named_only, result_pages  # noqa: F401
from .service import KEY, UPSELL, StandIn, page

STAND_INS = StandIn.by_name

__all__ = ["KEY", "STAND_INS", "UPSELL", "page"]
