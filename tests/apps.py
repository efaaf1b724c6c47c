"""Small sites whose text only scripts can show. React and Vue are Debian's production builds."""

import os
import shlex
import time
from pathlib import Path

import pytest

from programs import need
from websearch_core import WebFetch
from websearch_core.testing.loopback import Response

TITLE = "Green tea"
TEXT = "Green tea is steamed or pan-fired soon after picking, which keeps the leaf from oxidising. 绿茶不经发酵。"
LIBRARIES = {
    "/react.js": Path("/usr/share/nodejs/react/umd/react.production.min.js"),
    "/react-dom.js": Path("/usr/share/nodejs/react-dom/umd/react-dom.production.min.js"),
    "/vue.js": Path("/usr/share/javascript/vue/vue.min.js"),
}


def shell(script, *libraries, head=""):
    """A page with nothing but scripts. `show()` adds a paragraph, by default `TEXT`."""
    sources = "".join(f'<script src="{path}"></script>' for path in libraries)
    return f"""<!doctype html><html><head><title>{TITLE}</title>{head}</head><body>
        <noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>{sources}
        <script>
        const root = document.getElementById("root"), sleep = (ms) => new Promise((done) => setTimeout(done, ms));
        const show = (text = "{TEXT}") => root.appendChild(document.createElement("p")).append(text);
        </script><script type="module">{script}</script></body></html>"""


REACT = shell(
    """
    const h = React.createElement;
    function App() {
      const [article, setArticle] = React.useState();
      React.useEffect(() => { fetch("/api").then((reply) => reply.json()).then(setArticle); }, []);
      const content = article ? h("main", null, h("h1", null, article.title), h("p", null, article.text)) : "Loading…";
      return h("div", null, h("nav", null, h("a", {href: "/"}, "Home")), content);
    }
    ReactDOM.createRoot(root).render(h(App));
    """,
    "/react.js",
    "/react-dom.js",
)
VUE = shell(
    """
    new Vue({
      el: "#root",
      data: {article: null},
      template: `<div><nav><a href="/">Home</a></nav><main v-if="article">
        <h1>{{ article.title }}</h1><p>{{ article.text }}</p></main><p v-else>Loading…</p></div>`,
      async created() { this.article = await (await fetch("/api")).json(); },
    });
    """,
    "/vue.js",
)


def script(code):
    return Response(code, headers={"content-type": "text/javascript"})


def redirect(url):
    return Response(status=302, headers={"location": url})


def slowly(seconds, response):
    return lambda _: time.sleep(seconds) or response


def site(routes):
    """A function for a loopback server. `/api` gives the article after 200 ms; a route may be a function."""

    def respond(request):
        if request.path in LIBRARIES:
            return script(LIBRARIES[request.path].read_bytes())
        found = {"/api": slowly(0.2, {"title": TITLE, "text": TEXT}), **routes}.get(request.path, Response(status=404))
        found = found(request) if callable(found) else found
        return found if isinstance(found, Response | None) else Response(found)

    return respond


def need_libraries():
    if not all(path.exists() for path in LIBRARIES.values()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("libjs-vue and node-react-dom are not installed")


def renderer(**settings):
    """A client with a browser, which may read 127.0.0.1 alone, and has time enough for a busy machine."""
    need("chromium")
    return WebFetch(**{"render": True, "allow_networks": "127.0.0.1/32", "timeout": 120, **settings})


def wrapped_chromium(folder, *arguments):
    """A browser of one test's own. It gets these arguments last, and writes its process id, arguments and variables."""
    path = folder / "browser"
    notes = f'echo $$ > {folder}/pid; echo "$@" > {folder}/arguments; env > {folder}/variables'
    path.write_text(f'#!/bin/sh\n{notes}\nexec chromium "$@" {shlex.join(arguments)}\n')
    path.chmod(0o755)
    return path
