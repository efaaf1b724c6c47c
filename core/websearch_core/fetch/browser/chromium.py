"""Finds Chromium, starts it once, and gives each page a fresh tab in it, driven through the DevTools protocol.

Playwright's own routing is not used: it sends the later hops of a redirect to the browser's network, and it lets a
page read replies from other origins.
"""

import asyncio
import contextlib
import functools
import importlib.util
import logging
import os
import re
import shutil
import sys
from collections.abc import AsyncIterator
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import httpx
import psutil

from ...errors import FetchError
from ...formats import Download
from ...net.body import MAX_BYTES
from ...net.secrets import is_secret_name
from ...runtime.loop import LoopLocal, detach
from ...text.typed import variable
from ..urls import join_url, with_route

if TYPE_CHECKING:
    from playwright.async_api import Browser, CDPSession, Page, Playwright

log = logging.getLogger("websearch_core")
_PROGRAMS = [
    *("chromium-headless-shell", "chrome-headless-shell"),  # first, since they are quicker
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"),
]
#: The most that a page's process may hold. Chromium's own limit on the JavaScript heap leaves out typed arrays.
MAX_PAGE_MEGABYTES = 512
_KILL_AT_BYTES = (MAX_PAGE_MEGABYTES - 64) * 2**20  # a script can fill this much more between two checks
_MEMORY_CHECK_SECONDS, _CHECKS_PER_PROCESS_LIST = 0.02, 5
_START_SECONDS = 60
_SERIES_SECONDS = 0.3  # a page that comes this soon after the last is likely to have a next one
#: A new page keeps the browser busy for about this long, and then mostly waits. Only then are tabs made and closed.
_HEAD_START_SECONDS = 0.12
# How Playwright reports a start that failed for want of resources, or that was killed.
_TRANSIENT = re.compile(r"Too many open files|EMFILE|ENFILE|ENOMEM|EAGAIN|signal=SIG(?:KILL|TERM)|Connection closed")
_LONG_LIST = (
    "A list on the page draws its rows only as it is scrolled, and this has just {} of about {}. "
    "For the rest, look for the site's export, API or printable page."
)
_HOW_TO_GET_ONE = "Install Chromium, run `playwright install chromium`, or give its path in WEBSEARCH_BROWSER."

#: Whatever the relay does not answer gets nowhere.
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",  # this covers addresses as well as names
    "--no-proxy-server",
    "--disable-quic",
    # WebRTC's UDP needs no resolver. The full browser and the headless shell each have their own name for this.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
]
# Chromium heeds only its last list of these, so ours takes the place of Playwright's.
_FEATURES_OFF = [
    # Each context gets a window, whose address bar and spare process would double the cost of a page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "PreloadTopChromeWebUI"),
    "SpareRendererForSitePerProcess",
    # Requests that the browser would try for itself.
    *("AimEnabled", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("PreconnectToSearch", "Translate"),
    # These change or break a page's requests.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "AvoidCorsURLLoaderRestartOnRedirect"),
]
_FRUGAL = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    "--blink-settings=imagesEnabled=false,minimumLogicalFontSize=0",  # or a tiny font would be reported as 6 px
    "--disable-remote-fonts",
    "--disable-gpu",
    "--block-new-web-contents",
    f"--js-flags=--max-old-space-size={MAX_PAGE_MEGABYTES}",
]


def find_executable(setting: str | None) -> str | None:
    """The browser that the setting names, or the first on the PATH. None leaves it to Playwright to find its own."""
    if sys.platform == "win32":
        raise ValueError("render needs Linux or macOS; on Windows, use WSL or a reader in fallbacks")
    if not importlib.util.find_spec("playwright"):
        raise ImportError('render needs the browser extra: pip install "websearch-tools[browser]"')
    if not (named := setting or variable("WEBSEARCH_BROWSER")):
        return next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if not (found := shutil.which(os.path.expanduser(named))):
        raise ValueError(f"There is no browser at {named}. {_HOW_TO_GET_ONE}")
    return os.path.abspath(found)


class MemoryWatchdog:
    """While any tab shows a page, kills each of a browser's renderer processes that nears the limit."""

    def __init__(self, browser_session: "CDPSession") -> None:
        self._session = browser_session
        self._task: asyncio.Task[None] | None = None
        self.tabs: set[Tab] = set()
        self.kills = 0

    def add(self, tab: "Tab") -> None:
        self.tabs.add(tab)
        if self._task is None or self._task.done():
            self._task = detach(self._watch())

    async def _watch(self) -> None:
        while self.tabs:  # a page that moves to another site gets a new process
            try:
                listed = (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]
            except Exception:  # if Playwright's driver has died, no event tells the tabs
                for tab in self.tabs:
                    tab.lose()
                return
            for _ in range(_CHECKS_PER_PROCESS_LIST):
                self.kills += sum(_kill_if_too_large(each["id"]) for each in listed if each["type"] == "renderer")
                await asyncio.sleep(_MEMORY_CHECK_SECONDS)


def _kill_if_too_large(pid: int) -> bool:
    with contextlib.suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        # A browser in a container of its own numbers its processes differently, so the id could be a stranger's.
        if process.memory_info().rss > _KILL_AT_BYTES and psutil.Process() in process.parents():
            process.kill()
            return True
    return False


class Activity(NamedTuple):
    """What a page is doing, as `watch.js` reports it."""

    #: A hash of its text, in which all numbers count as the same.
    text: float
    is_parsed: bool
    #: Whether a timer is due, or a request is on its way to the relay.
    expects_more: bool
    says_loading: bool


@functools.cache
def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


class Tab:
    """Shows one page. Its cookies and storage end with it."""

    def __init__(self, page: "Page", session: "CDPSession", frame_id: str, watchdog: MemoryWatchdog) -> None:
        self._page, self.session, self.frame_id = page, session, frame_id
        self._gone: asyncio.Future[Any] = asyncio.Future()
        self._watchdog, self._kills_before = watchdog, 0
        # The requests that the page has begun, and those that are no longer on their way between it and the relay.
        self._announced, self._arrived = set[str](), set[str]()
        session.on("Network.requestWillBeSent", lambda event: self._announced.add(event["requestId"]))
        session.on("Fetch.requestPaused", self._count_as_arrived)
        for ending in ("Network.responseReceived", "Network.loadingFailed"):  # such as for a data: address
            session.on(ending, lambda event: self._arrived.add(event["requestId"]))
        page.on("crash", self.lose)
        page.on("close", self.lose)

    @classmethod
    async def create(cls, browser: "Browser", watchdog: MemoryWatchdog) -> Self:
        context = await browser.new_context(accept_downloads=False, service_workers="block")
        await context.add_init_script(_script("watch.js"))
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        await session.send("Fetch.enable")  # each request stays paused until the relay answers it
        await session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})
        return cls(page, session, (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"], watchdog)

    async def open(self, url: httpx.URL, user_agent: str) -> None:
        self._kills_before = self._watchdog.kills
        self._watchdog.add(self)
        await self.send("Emulation.setUserAgentOverride", userAgent=user_agent)
        await self.send("Page.navigate", url=str(url))

    async def activity(self) -> Activity | None:
        """None between two documents."""
        # The page can replace the function, but cannot make it give anything but numbers.
        if not (values := await self.evaluate("(a => [+a[0], +a[1], +a[2], +a[3]])(__websearchActivity())")):
            return None
        page = Activity(*values)
        return page._replace(expects_more=True) if self._announced - self._arrived else page

    async def snapshot(self, seconds: float) -> tuple[Download | None, str]:
        """The page as HTML, or None between two documents, and a note. It may scroll a list for `seconds`."""
        world = await self.send("Page.createIsolatedWorld", frameId=self.frame_id)  # out of the page's own reach
        expression = f"({_script('snapshot.js')})({MAX_BYTES}, {seconds * 1000})"
        taken = world and await self.evaluate(expression, contextId=world["executionContextId"], awaitPromise=True)
        if not (taken and taken[0].startswith(("http:", "https:"))):
            return None, ""
        address, html, rows = taken
        if html is None:
            raise FetchError(f"The rendered page is larger than the limit of {MAX_BYTES // 2**20} MB.", "too_large")
        url = with_route(join_url(None, address).copy_with(userinfo=b""), address.partition("#")[2])
        return Download(str(url), "text/html; charset=utf-8", html.encode()), _LONG_LIST.format(*rows) if rows else ""

    async def send(self, method: str, **params: Any) -> dict[str, Any] | None:
        """A command's result, or None if it was refused, as it is for a document or a request that is gone."""
        answer = detach(self.session.send(method, params))
        try:
            await asyncio.wait([answer, self._gone], return_when=asyncio.FIRST_COMPLETED)
        finally:
            answer.cancel()  # a crashed tab never answers
        if not self._gone.done():
            return None if answer.exception() else answer.result()
        if self._watchdog.kills > self._kills_before:
            raise FetchError(f"The page crashed in the browser at its limit of {MAX_PAGE_MEGABYTES} MB.", "too_large")
        raise FetchError("The browser crashed or was killed while it showed the page.", "unreadable", retryable=True)

    async def close(self) -> None:
        try:
            await self._page.context.close()
        finally:
            self._watchdog.tabs.discard(self)

    async def evaluate(self, expression: str, **params: Any) -> Any:
        answer = await self.send("Runtime.evaluate", expression=expression, returnByValue=True, **params)
        return answer["result"].get("value") if answer and "exceptionDetails" not in answer else None

    def _count_as_arrived(self, event: dict[str, Any]) -> None:
        """A request for data stays pending until the page has its reply, which a busy host may be slow to pass on."""
        if event["resourceType"] not in ("XHR", "Fetch"):
            self._arrived.add(event.get("networkId", ""))

    def lose(self, _: object = None) -> None:
        if not self._gone.done():
            self._gone.set_result(None)


class Chromium:
    """One browser process, which is started again if it dies.

    Playwright's driver ends it when its pipe to us closes, so it ends with this process, even a killed one.
    """

    def __init__(self, executable: str | None) -> None:
        self._executable = executable
        self._lock = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._watchdog: MemoryWatchdog | None = None
        self._spare: asyncio.Task[Tab] | None = None
        self._last_use = float("-inf")

    @contextlib.asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        """A tab that has shown no page. One is kept spare, since making it takes as long as rendering."""
        loop = asyncio.get_running_loop()
        is_in_a_series = loop.time() - self._last_use < _SERIES_SECONDS
        tab = await self._take()
        self._last_use = loop.time()
        if is_in_a_series:  # otherwise the next tab is made after this page, so as not to slow it down
            loop.call_later(_HEAD_START_SECONDS, self._prepare)
        try:
            yield tab
        finally:
            self._last_use = loop.time()
            self._prepare()
            loop.call_later(_HEAD_START_SECONDS, lambda: detach(tab.close()))

    def _prepare(self) -> "asyncio.Task[Tab]":
        self._spare = self._spare or detach(self._new_tab())
        return self._spare

    async def _take(self) -> Tab:
        async with self._lock:
            if self._spare and not await _is_usable(self._spare):
                self._spare = None
            await asyncio.wait([spare := self._prepare()])  # a caller who leaves does not cancel it
            self._spare = None
            return spare.result()

    async def _new_tab(self) -> Tab:
        """Playwright raises plain exceptions too, as when its driver has died."""
        if self._browser and self._browser.is_connected():
            with contextlib.suppress(Exception):  # it may have died only just now
                return await self._tab_in(self._browser)
        try:
            self._browser = await self._launch()
            return await self._tab_in(self._browser)
        except Exception as error:
            log.warning("The browser did not start: %r", error)
            self._stop()
            raise _not_started(error) from None

    async def _launch(self) -> "Browser":
        self._stop()
        api = await asyncio.to_thread(importlib.import_module, "playwright.async_api")
        playwright: Playwright = await api.async_playwright().start()
        self._playwright = playwright
        return await playwright.chromium.launch(
            executable_path=self._executable,
            args=[*_NO_NETWORK, *_FRUGAL],
            chromium_sandbox=os.geteuid() != 0,  # as root, Chromium refuses to start with it
            env={name: value for name, value in os.environ.items() if not is_secret_name(name)},
            handle_sigint=False,  # Ctrl-C may only interrupt a notebook's cell
        )

    async def _tab_in(self, browser: "Browser") -> Tab:
        """Playwright never answers some calls that are under way when the browser dies."""
        async with asyncio.timeout(_START_SECONDS) as timeout:

            def give_up(_: object) -> None:
                timeout.reschedule(0)

            browser.on("disconnected", give_up)
            try:
                self._watchdog = self._watchdog or MemoryWatchdog(await browser.new_browser_cdp_session())
                return await Tab.create(browser, self._watchdog)
            finally:
                browser.remove_listener("disconnected", give_up)

    def _stop(self) -> None:
        if self._playwright:
            detach(self._playwright.stop())
        self._playwright = self._browser = self._watchdog = None


async def _is_usable(spare: "asyncio.Task[Tab]") -> bool:
    with contextlib.suppress(FetchError):
        return await (await asyncio.shield(spare)).evaluate("true") is True
    return False


def _not_started(error: Exception) -> FetchError:
    said, message = str(error), "The browser did not start; the log of websearch_core has its error."
    if "Executable doesn't exist" in said:
        message = f"No browser was found. {_HOW_TO_GET_ONE}"
    elif "sandboxing failed" in said or "No usable sandbox" in said:
        message = "The browser could not start its sandbox. Allow user namespaces, or install chromium-sandbox."
    return FetchError(message, "unreadable", isinstance(error, TimeoutError) or bool(_TRANSIENT.search(said)))


_running: LoopLocal[dict[str | None, Chromium]] = LoopLocal(dict)


def chromium(executable: str | None) -> Chromium:
    """The browser that all clients of this process share."""
    return _running.get().setdefault(executable, Chromium(executable))
