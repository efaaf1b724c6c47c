"""Recognises pages that stand in for the content: bot checks, and shells that JavaScript has yet to fill."""

import re

from turbohtml import Document, Text

from .blocks import has_more_elements

# Elements that only a bot manager's own interstitial has.
_INTERSTITIAL = (
    "#challenge-form, #challenge-running, #challenge-error-text, #challenge-stage, #cf-challenge-running,"
    ".cf-browser-verification, #cf-error-details, #px-captcha, #sec-if-cpt-container, #anubis_challenge,"
    "#ddg-captcha, form[action*=validateCaptcha], [src*='captcha-delivery.com'], iframe[src*=_Incapsula_Resource],"
    "script[src*='/orchestrate/chl_page/'], script[src*='awswaf.com'][src*=challenge], script[src*='/ddos-guard/']"
)
# Widgets that comment, contact and login forms have too.
_WIDGET = ".g-recaptcha, .h-captcha, .cf-turnstile, #captcha-form, iframe[src*=captcha], form[action*=captcha i]"
_OTHER_PURPOSE = "article, input[type=password], input[type=email], textarea:not([name*=captcha])"
_NOT_SHOWN = {"script", "style", "noscript", "template", "title"}
_SCRIPTED = "script:not([type*=json]), noscript, #root, #app, #__next, #__nuxt, app-root"
_PLACEHOLDER = re.compile(r"(?:\W|loading|please wait|one moment|加载中|正在加载|请稍候)*+", re.IGNORECASE)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enabl|requir|need|turn on|activ|aktiv|without|启用|开启|需要).{0,40}javascript"
    r"|javascript.{0,40}(?:enabl|disabl|requir|activ|aktiv|有効)",
    re.IGNORECASE,
)


def shows_challenge(page: Document) -> bool:
    """Tell whether the page has the elements of a bot check, and little else."""
    if has_more_elements(page, 1000):
        return False
    if page.select_one(_INTERSTITIAL):
        return _shown(page) < 1500
    return bool(page.select_one(_WIDGET)) and not page.select_one(_OTHER_PURPOSE) and _shown(page) < 600


def is_scripted(page: Document) -> bool:
    """Tell whether the page runs scripts, or has a place for them to fill."""
    return not has_more_elements(page, 20_000) and page.select_one(_SCRIPTED) is not None


def is_placeholder(text: str) -> bool:
    """Tell whether the text is only what a page shows until its scripts run."""
    return len(text) < 300 and bool(_PLACEHOLDER.fullmatch(text) or _ASKS_FOR_SCRIPTS.search(text))


def _shown(page: Document) -> int:
    """Count the characters of text outside scripts and styles."""
    return sum(
        len(node.data.strip())
        for element in page.iter_elements()
        if element.tag not in _NOT_SHOWN
        for node in element
        if isinstance(node, Text)
    )
