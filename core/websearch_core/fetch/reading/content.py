"""Chooses a page's main content."""

from turbohtml import Element


def main_content(body: Element) -> Element:
    body.remove("nav, aside, footer")
    return body.find("main") or body
