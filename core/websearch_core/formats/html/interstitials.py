"""Recognises pages that stand in for the content: bot checks, and shells that JavaScript has yet to fill."""

import re

from turbohtml import Document as Tree
from turbohtml import Element, Node, Text

from .hyperlinks import FRAMES
from .parsing import count_elements, names_of, size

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

_SCRIPTS = "script:not([type*=json]), noscript, #root, #app, #__next, #__nuxt, app-root"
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
_BOILERPLATE = "header, footer, nav, aside, dialog, [role=banner], [role=contentinfo], [role=navigation], [role=search]"
_BOILERPLATE_NAME = re.compile(
    r"(?i)(?:^| )(?:(?:site|page|main|global|app|top)[-_]?)?(?:header|footer|nav|navbar|menu|topbar|masthead)(?: |$)"
    r"|(?:cookie|consent)[-_]?(?:banner|bar|notice|consent)"
)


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
    opening = [text for text, tag in (short_text(page, 700) or ())[:4] if tag not in ("a", "li", "td", "code")]
    demands = list(filter(_DEMAND.search, opening))
    return bool(demands) and not any(map(_MENTION.search, [opening[0], *demands]))


def _shows_less(page: Tree, characters: int) -> bool:
    runs = short_text(page, 3 * characters, with_boilerplate=True)
    return runs is not None and sum(len(text) for text, _ in runs) < characters


def is_shell(page: Tree) -> bool:
    """Tell whether the page runs scripts, and has only boilerplate and a placeholder until they have run."""
    prose = [each.text.strip() for each in page.select("p:is(main *, article *)")[:30]]  # most pages need no more
    if sum(map(len, prose)) > 600 or (runs := short_text(page, 600)) is None or not page.select_one(_SCRIPTS):
        return False
    # A shell may have the site's name and small print outside any marked boilerplate.
    others = [text for text, tag in runs if size(text) >= 150 or not (tag == "h1" or _SMALL_PRINT.search(text))]
    if all(map(_is_placeholder, others)) and any(map(_is_empty, page.select(_MOUNT)[:10])):
        return True
    # A page that works without scripts may still ask for them, beside a `<main>` that has its text.
    if page.select_one(FRAMES) or not all(map(_is_empty, page.select(":is(main, article):not(:has(noscript))")[:10])):
        return False
    if runs:
        return _is_placeholder(" ".join(text for text, _ in runs))
    return _shows_less(page, 1) and not page.select_one("body img[alt], body a[href]")


def _is_placeholder(text: str) -> bool:
    return len(text) < 300 and bool(_WAITING.fullmatch(text) or _ASKS_FOR_SCRIPTS.search(text))


def _is_empty(mount: Element) -> bool:
    runs = short_text(mount, 600)
    return runs is not None and all(_is_placeholder(text) for text, _ in runs) and not mount.select_one(_MEDIA)


def short_text(scope: Node, max_bytes: int, with_boilerplate: bool = False) -> list[tuple[str, str]] | None:
    """Return each run of text with the tag that holds it, or None as soon as there is more than `max_bytes`."""
    runs, stack = [], [(iter(scope), "")]
    while stack and max_bytes >= 0:
        children, tag = stack[-1]
        if (node := next(children, None)) is None:
            stack.pop()
        elif isinstance(node, Text) and (text := node.data.strip()):
            runs.append((text, tag))
            max_bytes -= size(text)
        elif isinstance(node, Element) and node.tag not in _NOT_TEXT and (with_boilerplate or not _is_around(node)):
            stack.append((iter(node), node.tag))
    return runs if max_bytes >= 0 else None


def _is_around(element: Element) -> bool:
    """Tell whether the element is boilerplate around the page's main part."""
    is_marked = element.matches(f"{_BOILERPLATE}, [role$=dialog]") or _BOILERPLATE_NAME.search(names_of(element))
    return bool(is_marked) and not element.matches("html, body, :has(main, article)")
