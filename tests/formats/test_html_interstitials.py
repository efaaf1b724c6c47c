"""Bot checks and empty shells are told from pages, however short."""

import gzip

import pytest

from corpus import CORPUS, needs_corpus
from websearch_core.formats.html.interstitials import is_shell, shows_challenge
from websearch_core.formats.html.parsing import parse

SCRIPT = '<script src="/app.js"></script>'
PROSE = "<p>The tide comes in twice a day, and each time about fifty minutes later than the day before.</p>"


@pytest.mark.parametrize(
    "html",
    [
        "<p>环境异常，完成验证后即可继续访问</p>",
        "<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p><a href='#'>去验证</a><p>视频 小程序 赞</p>",
        "<header>某网</header><div>系统监测到您的网络环境存在异常，为保证您的正常访问，请点击下方验证按钮进行验证。</div>",
        "<div>您的访问过于频繁，请输入验证码</div><form><input name=code></form>",
        "<h1>安全驗證</h1><p>請完成安全驗證</p>",
        "<p>请按住滑块，拖动到最右边</p>",
        "<h1>shop.example</h1><p>Verifying you are human. This may take a few seconds.</p>",
        "<h1>One more step</h1><p>Please complete the security check to access shop.example</p><h2>Why?</h2>",
        "<h1>About this page</h1><p>Our systems have detected unusual traffic from your computer network.</p>",
        "<h1>Are you a robot?</h1><button>Go on</button>",
        "<p>Bitte bestätigen Sie, dass Sie kein Roboter sind.</p>",
        "<p>Подтвердите, что вы не робот</p>",
        "<p>あなたがロボットではないことを確認してください。</p>",
    ],
)
def test_a_demand_for_verification_is_a_bot_check(html):
    assert shows_challenge(parse(html))


@pytest.mark.parametrize(
    "html",
    [
        "<h1>公众号提示环境异常，完成验证后即可继续访问怎么办</h1><p>换一个网络试试。</p>",
        "<p>页面显示“环境异常，完成验证后即可继续访问”，多半是因为代理。</p>",
        "<h1>环境异常</h1><p>机房温度过高，空调已修复。</p>",
        "<h1>登录</h1><p>请完成安全验证</p><input type=tel>",
        "<p>环境异常，完成验证后即可继续访问</p>"
        + "<p>这句提示来自风控系统，下面逐条分析它出现的原因和排查的办法。</p>" * 10,
        "<h1>How the check works</h1><p>Verify you are human, it says, and waits.</p>",
        "<p>A CAPTCHA asks you to prove that you are human.</p>",
        "<h1>Quizzes</h1><ul><li><a href='/1'>Are you a robot?</a></ul>",
        "<article><h1>Are you a robot?</h1><p>A poem.</p></article>",
    ],
)
def test_a_page_that_speaks_of_verification_is_none(html):
    assert not shows_challenge(parse(html))


@pytest.mark.parametrize(
    "html",
    [
        '<header><a href="/">Acme</a></header><div id="root"></div><footer>© 2026 Acme</footer>',
        '<div class="site-header">Acme, makers of things</div><div id="app"> </div><div id="footer">Terms</div>',
        '<h1>Acme</h1><div id="__next"><div class="spinner"></div></div><p>Copyright 2026 Acme</p>',
        "<nav>" + '<a href="/">A long menu</a>' * 200 + "</nav><app-root>Loading products…</app-root>",
        '<div id="root"><header>潮汐网</header><main>正在加载...</main><footer>版权所有</footer></div>',
        '<a href="#main">Skip to content</a><main></main><div class="cookie-banner">We use cookies.</div>',
        "<noscript>You need to enable JavaScript to run this app.</noscript>",
        "<main><h1>App</h1><noscript>Please enable JavaScript.</noscript></main>",
        "<title>App</title>",
        '<div class="spinner"></div><div><a href="/t">Terms</a> · <a href="/p">Privacy</a></div>',
        f'<div id="root"></div><div id="cookie-notice">{PROSE * 9}</div><footer>{PROSE * 9}</footer>',
    ],
)
def test_a_frame_around_nothing_is_a_shell(html):
    assert is_shell(parse(html + SCRIPT))


@pytest.mark.parametrize(
    "html",
    [
        '<header>Acme</header><div id="root">All systems are up.</div><footer>© 2026</footer>',
        '<p>Loading docks open at six.</p><div id="app"></div>',
        '<h1>Contents</h1><nav><a href="/1">One</a> <a href="/2">Two</a></nav>',
        '<div id="root"></div><noscript>' + PROSE + "</noscript>",
        '<div class="header"><main>' + PROSE + '</main></div><div id="chat-root"></div>',
        "<noscript>JavaScript is disabled on your browser.</noscript><main><h2>Uses of Tide</h2>No usage</main>",
        '<h1>Today</h1><main><img src="/tide.png" alt="A chart of the tide"></main>',
        '<my-page><template shadowrootmode="open">' + PROSE + "</template></my-page>",
        '<header><h1>Status</h1><p>All systems are up.</p></header><div id="modal-root"></div>',
    ],
)
def test_a_short_page_is_no_shell(html):
    assert not is_shell(parse(html + SCRIPT))


def test_a_page_with_no_script_is_no_shell():
    assert not is_shell(parse("<header>Acme</header><main></main><footer>© 2026</footer>"))


@needs_corpus
def test_no_saved_page_is_taken_for_a_wall():
    paths = sorted((CORPUS / "pages").glob("*.html.gz"))
    pages = ((path.name, parse(gzip.decompress(path.read_bytes()).decode(errors="replace"))) for path in paths)
    assert len(paths) > 100
    assert [name for name, page in pages if shows_challenge(page) or is_shell(page)] == []
