"""The search engines, and what it takes to write another."""

from ..services import Call, Failure, Hit, Provider, Query, Reply, Wire
from ..services.messages import Usage
from .arxiv import Arxiv
from .baidu import Baidu
from .baidu_api import BaiduAPI, BaiduMCP
from .bing import Bing
from .bocha import Bocha
from .brave import Brave
from .duckduckgo import DuckDuckGo
from .exa import Exa, ExaFree
from .firecrawl import Firecrawl
from .google import Google
from .google_relays import BrightData, Scrapeless, SerpApi, Serper
from .jina import Jina
from .kimi import Kimi, KimiCode
from .parallel import Parallel, ParallelFree
from .perplexity import Perplexity
from .searxng import SearXNG
from .tavily import Tavily, TavilyFree
from .wikipedia import Wikipedia

#: In the order of the default chain.
BUILT_IN: tuple[type[Provider], ...] = (
    *(Tavily, Brave, Serper, Exa, Parallel, BrightData, Scrapeless, SearXNG),
    *(BaiduAPI, BaiduMCP, Bocha, Kimi, KimiCode),
    *(Bing, Google, SerpApi),
    *(Firecrawl, Perplexity, Jina, Wikipedia, Arxiv),
    *(ParallelFree, ExaFree, TavilyFree, DuckDuckGo, Baidu),
)

__all__ = [
    "BUILT_IN", "Arxiv", "Baidu", "BaiduAPI", "BaiduMCP", "Bing", "Bocha", "Brave", "BrightData", "Call", "DuckDuckGo",
    "Exa", "ExaFree", "Failure", "Firecrawl", "Google", "Hit", "Jina", "Kimi", "KimiCode", "Parallel", "ParallelFree",
    "Perplexity", "Provider", "Query", "Reply", "Scrapeless", "SearXNG", "SerpApi", "Serper", "Tavily", "TavilyFree",
    "Usage", "Wikipedia", "Wire",
]  # fmt: skip
