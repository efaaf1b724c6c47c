"""Finds Chromium, starts it once, and gives each page a fresh context in it."""

import asyncio
import contextlib
import importlib
import importlib.util
import logging
import os
import shutil
import sys
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

from ...errors import FetchError
from ...net.secrets import is_secret_name
from ...runtime.loop import LoopLocal, detach
from ...text.typed import variable
from .tab import Tab

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

log = logging.getLogger("websearch_core")
_PROGRAMS = [
    *("chromium-headless-shell", "chrome-headless-shell"),  # first, since they are quicker
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"),
]
_START_SECONDS = 60
_SERIES_SECONDS = 0.3
#: A page keeps the browser busy for about this long, and then mostly waits. Tabs are made and closed then.
_HEAD_START_SECONDS = 0.12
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
    *(
        "AimEnabled",
        "MediaRouter",
        "NetworkTimeServiceQuerying",
        "OptimizationHints",
        "PreconnectToSearch",
        "Translate",
    ),
    # These change or break a page's requests.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "AvoidCorsURLLoaderRestartOnRedirect"),
]
_FRUGAL = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
    "--block-new-web-contents",
    "--js-flags=--max-old-space-size=512",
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


class Chromium:
    """One browser process, which is started again if it dies.

    Playwright's driver ends it when its pipe to us closes, so it ends with this process, even a killed one.
    """

    def __init__(self, executable: str | None) -> None:
        self._executable = executable
        self._lock = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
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
                return await _tab_in(self._browser)
        api = await asyncio.to_thread(importlib.import_module, "playwright.async_api")
        try:
            self._browser = await self._launch(api)
            return await _tab_in(self._browser)
        except Exception as error:
            log.warning("The browser did not start: %r", error)
            self._stop()
            raise FetchError(_why_not_started(str(error)), "unreadable") from None

    async def _launch(self, api: Any) -> "Browser":
        self._stop()
        playwright: Playwright = await api.async_playwright().start()
        self._playwright = playwright
        return await playwright.chromium.launch(
            executable_path=self._executable,
            args=[*_NO_NETWORK, *_FRUGAL],
            chromium_sandbox=os.geteuid() != 0,  # as root, Chromium refuses to start with it
            env={name: value for name, value in os.environ.items() if not is_secret_name(name)},
            handle_sigint=False,  # Ctrl-C may only interrupt a notebook's cell
        )

    def _stop(self) -> None:
        if self._playwright:
            detach(self._playwright.stop())
        self._playwright = self._browser = None


async def _is_usable(spare: "asyncio.Task[Tab]") -> bool:
    await asyncio.wait([spare])
    return not spare.exception() and await spare.result().responds()


async def _tab_in(browser: "Browser") -> Tab:
    """Playwright never answers some calls that are under way when the browser dies."""
    async with asyncio.timeout(_START_SECONDS) as timeout:

        def give_up(_: object) -> None:
            timeout.reschedule(0)

        browser.on("disconnected", give_up)
        try:
            return await Tab.create(browser)
        finally:
            browser.remove_listener("disconnected", give_up)


def _why_not_started(said: str) -> str:
    if "Executable doesn't exist" in said:
        return f"No browser was found. {_HOW_TO_GET_ONE}"
    if "sandboxing failed" in said or "No usable sandbox" in said:
        return "The browser could not start its sandbox. Allow user namespaces, or install chromium-sandbox."
    return "The browser did not start; the log of websearch_core has its error."


_running: LoopLocal[dict[str | None, Chromium]] = LoopLocal(dict)


def chromium(executable: str | None) -> Chromium:
    """The browser that all clients of this process share."""
    return _running.get().setdefault(executable, Chromium(executable))
