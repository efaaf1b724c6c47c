"""The developer's `allow` and `deny` globs over queries."""

from dataclasses import dataclass

from ..providers import Query
from ..text.globs import matches
from .request import SearchRequest
from .results import QueryRefused


@dataclass(frozen=True)
class QueryGlobs:
    allow: tuple[str, ...]
    deny: tuple[str, ...]

    def check(self, request: SearchRequest) -> None:
        """Domain filters and a named engine's own fields leave with the query, so the deny list covers them too."""
        if not (self.allow or self.deny):
            return
        sent = Query(request.keywords, sites=request.sites, exclude_domains=request.barred).with_sites
        texts = (request.query, request.keywords, sent, *map(str, request.extra.values()))
        denied = any(matches(text, glob) for glob in self.deny for text in texts)
        if denied or (self.allow and not any(matches(request.query, glob) for glob in self.allow)):
            raise QueryRefused(
                "This application does not allow that query. Trying it again will not help.", request.query
            )
