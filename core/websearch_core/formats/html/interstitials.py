"""Recognises pages that stand in for the content: bot checks, and shells that JavaScript has yet to fill."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Document as Tree
from turbohtml import Element, Node, Text

from .hyperlinks import FRAMES
from .parsing import count_elements, size

# Elements that only a bot manager's own interstitial has.
_INTERSTITIAL = (
    "#challenge-form, #challenge-running, #challenge-error-text, #challenge-stage, #cf-challenge-running,"
    ".cf-browser-verification, #cf-error-details, #px-captcha, #sec-if-cpt-container, #anubis_challenge,"
    "#ddg-captcha, form[action*=validateCaptcha], [src*='captcha-delivery.com'], iframe[src*=_Incapsula_Resource],"
    "script[src*='/orchestrate/chl_page/'], script[src*='awswaf.com'][src*=challenge], script[src*='/ddos-guard/']"
)
# Widgets that comment, contact and login forms have too.
_WIDGET = ".g-recaptcha, .h-captcha, .cf-turnstile, #captcha-form, iframe[src*=captcha], form[action*=captcha i]"
_OTHER_PURPOSE = (
    "article, pre, blockquote, input[type=password], input[type=email], input[type=tel], textarea:not([name*=captcha])"
)
# How a bot check addresses its reader, at the start of a clause.
_DEMAND = re.compile(
    r"(?:^|[.!,:;。！，：；]\s*)(?:please,? |bitte |veuillez |por favor,? |[请請]先?|您?需要?)?(?:"
    r"(?:verify(?:ing)?|confirm|prove|(?:making|(?:we need to |let's )?make) sure) (?:that )?you(?:['’]re| are) "
    r"(?:a human|human|a real person|not a (?:ro)?bot)"
    r"|are you (?:a )?(?:robot|human)\W*$|checking (?:your browser|if the site connection is secure)"
    r"|(?:complete|solve) the (?:captcha|security check|challenge|puzzle|verification)"
    r"\b.{0,20}\bto (?:continue|access|proceed)"
    r"|press (?:&|and) hold to confirm|(?:our systems|we)(?: have|['’]ve)? detected unusual (?:traffic|activity) from"
    r"|(?:完成|通[过過]|[进進]行|[输輸]入).{0,8}[验驗][证證].{0,8}[继繼][续續](?:[访訪][问問]|[浏瀏][览覽])"
    r"|(?:完成|[进進]行)(?:下方|以下)?(?:安全|人[机機])[验驗][证證]|(?:向右)?(?:拖[动動]|滑[动動]|按住).{0,6}(?:滑[块塊]|[验驗][证證])"
    r"|.{0,12}(?:[环環]境|[网網][络絡]|[访訪][问問]|[请請]求|流量).{0,6}(?:[异異]常|[频頻]繁)[，,].{0,20}[验驗][证證]"
    r"|bestätigen sie, dass sie (?:ein mensch|kein roboter)"
    r"|(?:confirme[rz]|vérifie[rz]) que vous (?:êtes (?:un )?humain|n.êtes pas un robot)"
    r"|(?:verifi|confirm)\w+ que (?:usted |você )?"
    r"(?:eres|es|é|no eres|no es|não é) (?:un |um )?(?:ser )?(?:humano|rob[oô]t?)"
    r"|подтвердите, что (?:вы не робот|вы человек|запросы отправляли вы)"
    r"|.{0,6}(?:ロボットでは?ない|人間である)ことを確認|(?:로봇이 아님|사람인지)을? ?확인)",
    re.IGNORECASE,
)
# A page about such a notice quotes it, or asks about it.
_MENTION = re.compile(r"[\"“”「『«]|怎[么麼]|如何|[为為]什[么麼]|提示.+[?？]|\b(?:how|why)\b", re.IGNORECASE)

_SCRIPTS = "script:not([type*=json]), noscript"
_MEDIA = "img[alt]:not([alt=''], [alt*=load i], [alt*=logo i]), video, audio, iframe, embed, object"
# Where frameworks put the page.
_MOUNT = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root, #react-app, #vue-app,"
    "[data-reactroot], [ng-view], [ui-view], app-root, router-view, main, [role=main], #main, #content,"
    "[class*=spinner], [class*=loader], [class*=loading], [role=progressbar], [aria-busy=true]"
)
_WAITING = re.compile(
    r"(?:\W|(?:loading|please wait|one moment)(?:[ \w]{0,30}(?:\.\.\.|…))?"
    r"|(?:页面|数据)?(?:正在)?(?:努力)?加载中?|请稍[候等后]"
    r"|載入中|読み込み中|wird geladen|chargement|cargando|загрузка)*+",
    re.IGNORECASE,
)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enabl|requir|need|turn on|activ|aktiv|without|启用|开启|需要).{0,40}javascript"
    r"|javascript.{0,40}(?:enabl|disabl|requir|activ|aktiv|有効)",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(
    r"©|\(c\) \d|copyright|all rights reserved|版权所有|ICP备|^skip to"
    r"|^(?:\W|terms(?: of \w+)?|privacy|cookies?|policy|legal|imprint|help|contact|about|status"
    r"|隐私\w*|\w*(?:条款|协议))++$",
    re.IGNORECASE,
)

_NOT_TEXT = frozenset({"head", "script", "style", "svg", "select", "template", "title", "iframe", "noframes"})
_MAX_ELEMENTS = 10_000  # a page with more is no stand-in, whatever it shows
_BOILERPLATE_TAGS = frozenset({"header", "footer", "nav", "aside", "dialog"})
_BOILERPLATE_ROLES = frozenset({"banner", "contentinfo", "navigation", "dialog", "alertdialog", "search"})
_BOILERPLATE_NAME = re.compile(
    r"(?:^| )(?:(?:site|page|main|global|app|top)[-_]?)?(?:header|footer|nav|navbar|menu|topbar|masthead)(?: |$)"
    r"|(?:cookie|consent)[-_]?(?:banner|bar|notice|consent)",
    re.IGNORECASE,
)
# The parts of the boilerplate that may hold long paragraphs, as a selector, which is quicker than `_is_boilerplate`.
_MAY_BE_BOILERPLATE = ", ".join(
    [
        *_BOILERPLATE_TAGS,
        *(f"[role={role}]" for role in _BOILERPLATE_ROLES),
        *(f"div[{name}*={word} i]" for name in ("id", "class") for word in ("footer", "cookie", "consent")),
    ]
)
_LABEL_BYTES = 40


class TextRun(NamedTuple):
    """A run of text, and the tag that holds it."""

    text: str
    tag: str


def shows_challenge(page: Tree) -> bool:
    """Tell whether the page has the elements or the words of a bot check, and little else."""
    if count_elements(page) > 1000:
        return False
    if page.select_one(_INTERSTITIAL):
        return _shows_less(page, 1500)
    if page.select_one(_OTHER_PURPOSE):
        return False
    if page.select_one(_WIDGET) and _shows_less(page, 600):
        return True
    opening = [line.text for line in (short_text(page, 700) or ())[:4] if line.tag not in ("a", "li", "td", "code")]
    demands = [text for text in opening if _DEMAND.search(text)]
    return bool(demands) and not any(map(_MENTION.search, [opening[0], *demands]))


def _shows_less(page: Tree, characters: int) -> bool:
    lines = short_text(page, 3 * characters, with_boilerplate=True)
    return lines is not None and sum(len(line.text) for line in lines) < characters


def is_shell(page: Tree) -> bool:
    """Tell whether the page runs scripts, and has only boilerplate and a placeholder until they have run."""
    if (lines := short_text(page, 600)) is None:
        return False
    if not (page.select_one(_SCRIPTS) or page.select_one("#root, #app, #__next, #__nuxt, app-root")):
        return False
    has_empty_mount = any(map(_is_empty, page.select(_MOUNT)[:10]))
    if has_empty_mount and all(_is_placeholder(line.text) or _is_label(line) for line in lines):
        return True
    if page.select_one(FRAMES):
        return False
    if text := " ".join(line.text for line in lines):
        return _is_placeholder(text)
    return short_text(page, 0, with_boilerplate=True) is not None and not page.select_one("body img[alt], body a[href]")


def _is_placeholder(text: str) -> bool:
    return len(text) < 300 and bool(_WAITING.fullmatch(text) or _ASKS_FOR_SCRIPTS.search(text))


def _is_empty(mount: Element) -> bool:
    lines = short_text(mount, 600)
    return lines is not None and all(_is_placeholder(line.text) for line in lines) and not mount.select_one(_MEDIA)


def _is_label(line: TextRun) -> bool:
    """Whether it is the site's name or small print, as a shell has outside any marked boilerplate."""
    return size(line.text) < 150 and (line.tag == "h1" or bool(_SMALL_PRINT.search(line.text)))


def short_text(page: Node, max_bytes: int, with_boilerplate: bool = False) -> list[TextRun] | None:
    """All the page's text, or None as soon as there is more than `max_bytes` of it."""
    if _has_long_paragraphs(page, max_bytes) or count_elements(page) > _MAX_ELEMENTS:
        return None
    lines = []
    for line in _text_runs(page, with_boilerplate):
        if (max_bytes := max_bytes - size(line.text)) < 0:
            return None
        lines.append(line)
    return lines


def _has_long_paragraphs(page: Node, max_bytes: int) -> bool:
    """A shortcut that spares most pages the walk."""
    for paragraph in page.select("p")[:100]:
        length = size(paragraph.text.strip())
        if (
            length > _LABEL_BYTES
            and paragraph.closest(_MAY_BE_BOILERPLATE) is None
            and (max_bytes := max_bytes - length) < 0
        ):
            return True
    return False


def _text_runs(page: Node, with_boilerplate: bool) -> Iterator[TextRun]:
    stack: list[tuple[Iterator[Node], str]] = [(iter(page), "")]
    while stack:
        children, tag = stack[-1]
        node = next(children, None)
        if node is None:
            stack.pop()
        elif isinstance(node, Text):
            if text := node.data.strip():
                yield TextRun(text, tag)
        elif (
            isinstance(node, Element) and node.tag not in _NOT_TEXT and (with_boilerplate or not _is_boilerplate(node))
        ):
            stack.append((iter(node), node.tag))


def _is_boilerplate(element: Element) -> bool:
    """A class or id is not trusted on an element that holds the page's main part."""
    if element.tag in _BOILERPLATE_TAGS or element.attr("role") in _BOILERPLATE_ROLES:
        return element.select_one("main, article") is None
    names = f"{element.attr('id') or ''} {element.attr('class') or ''}"
    named = element.tag not in ("html", "body") and _BOILERPLATE_NAME.search(names[:500])
    return bool(named) and element.select_one("main, article") is None
