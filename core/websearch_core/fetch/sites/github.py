"""GitHub's API: the files in a folder, and the real paths that are nearest to a missing one."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

import httpx

from ...formats.document import Document, Link
from ...runtime.workers import in_worker
from ...services.messages import Reply
from ...text.clean import one_line
from ...text.markdown import link
from ...text.typed import dig, number
from ..context import PageContext
from ..download import Declined
from ..readers import Loaded
from ..urls import host_name, shown
from .base import EVERY_METHOD, ApiReader

_REPO, _REF_AND_PATH = r"/(?P<repo>[\w-]+/[\w.-]+)", r"/(?:refs/(?:heads|tags)/)?(?P<ref>[^/]+)(?:/(?P<path>.*))?"
_ADDRESSES = {
    "github.com": re.compile(rf"{_REPO}/(?P<view>tree|blob|raw){_REF_AND_PATH}", re.ASCII),
    "raw.githubusercontent.com": re.compile(rf"{_REPO}(?P<view>){_REF_AND_PATH}", re.ASCII),
}
_MAX_LISTED = 1000  # by the API, which does not say when there are more
_SECONDARY_LIMIT_SECONDS = 60


class _Location(NamedTuple):
    """What an address asks for. `view` is empty on the host for raw files."""

    url: httpx.URL
    repo: str
    view: str
    ref: str
    path: str

    def address(self, path: str, is_folder: bool) -> str:
        host = self.url.host if self.view else "github.com"
        target = f"/{self.repo}/{'tree' if is_folder else 'blob'}/{self.ref}/{path}".rstrip("/")
        return shown(self.url.copy_with(host=host, raw_path=quote(target).encode()))


def _location(url: httpx.URL) -> _Location | None:
    pattern = _ADDRESSES.get(host_name(url).removeprefix("www."))
    # An escaped `..` would lead to another part of the API, with the token.
    if not (pattern and (parts := pattern.fullmatch(url.path))) or {".", ".."} & set(url.path.split("/")):
        return None
    return _Location(url, parts["repo"], parts["view"], parts["ref"], (parts["path"] or "").strip("/"))


class GitHubReader(ApiReader):
    name = "github"
    url = "https://api.github.com"
    key_variables = ("WEBSEARCH_GITHUB_TOKEN",)  # not GITHUB_TOKEN, which is set for other ends and opens private code

    def accepts(self, url: httpx.URL, context: PageContext) -> bool:
        return bool((asked := _location(url)) and asked.view == "tree")

    async def _load(self, url: httpx.URL, context: PageContext) -> Loaded:
        if context.options.whole_page or not (asked := _location(url)):
            raise Declined
        path = f"/repos/{asked.repo}/contents/{quote(asked.path)}".rstrip("/")
        if not isinstance(entries := (await self.get(path, {"ref": asked.ref}, context)).json, list):
            raise Declined  # it is missing, or a file, or on a branch with a slash in its name: the page will tell
        lines, links = [], []
        for entry in sorted(entries, key=lambda entry: dig(entry, "type") != "dir"):
            name, is_folder = str(dig(entry, "name")), dig(entry, "type") == "dir"
            address = asked.address(posixpath.join(asked.path, name), is_folder)
            links.append(Link(one_line(name) + "/" * is_folder, address))
            size = number(dig(entry, "size"))
            lines.append(f"- {link(*links[-1])}{f' ({size:.0f} bytes)' if size else ''}")
        title = one_line(f"{asked.repo}/{asked.path}".rstrip("/") + f" at {asked.ref}")
        notes = [f"This lists {len(entries)} files and folders, from GitHub's API. whole_page=true reads the page."]
        notes += [f"The API lists at most {_MAX_LISTED}, so there may be more."] * (len(entries) >= _MAX_LISTED)
        text = "\n".join([f"# {title}", "", *lines])
        document = Document(title, "extracted", text, links=tuple(links), notes=tuple(notes))
        return Loaded(shown(url), self.name, document, private=bool(self.keys[0]))

    async def nearest(self, url: httpx.URL, context: PageContext) -> tuple[str, list[str]] | None:
        """For a missing file or folder: what is wrong, and the nearest real addresses. None for any other URL."""
        from ..advice import nearest_files

        if not (asked := _location(url)):
            return None
        async with self._attempt(context) as context:
            finding, tree = "The repository has no such path.", await self._tree(asked, context)
            if tree.status == 404 and asked.path and asked.ref not in ("main", "master"):  # as in `release/1.2`
                step, _, rest = asked.path.partition("/")
                longer = asked._replace(ref=f"{asked.ref}/{step}", path=rest)
                if (tree := await self._tree(longer, context)).status != 404:
                    asked = longer
            if tree.status == 404:
                about = await self.get(f"/repos/{asked.repo}", {}, context, keep=True)
                if about.status == 404:
                    return "There is no public repository of that name.", []
                asked = asked._replace(ref=str(about.get("default_branch")))
                finding = "That branch or tag was not found, so these are on the default branch."
                tree = await self._tree(asked, context)
            found, is_partial = await in_worker(nearest_files, asked.path, tree.body, size=len(tree.body))
        if found == [(asked.path, asked.view == "tree")] and asked == _location(url):
            return "It exists, but its repository may be private.", []  # only the API gets the token
        if is_partial:
            finding += " It is too large to search whole."
        return finding, [asked.address(*each) for each in found]

    async def _tree(self, asked: _Location, context: PageContext) -> Reply:
        """Every path on the branch. It is kept, since a model that has guessed once will guess again."""
        path = f"/repos/{asked.repo}/git/trees/{quote(asked.ref)}"
        return await self.get(path, {"recursive": "1"}, context, keep=True)

    def pauses(self, reply: Reply, method: str) -> Mapping[str, float]:
        if reply.retry_after is not None:
            return {EVERY_METHOD: reply.retry_after}
        if reply.headers.get("x-ratelimit-remaining") == "0":
            reset = number(reply.headers.get("x-ratelimit-reset"))
            return {EVERY_METHOD: reset - reply.now.timestamp() if reset else _SECONDARY_LIMIT_SECONDS}
        is_limited = reply.status == 429 or (reply.status == 403 and "rate limit" in reply.text)
        return {EVERY_METHOD: _SECONDARY_LIMIT_SECONDS} if is_limited else {}
