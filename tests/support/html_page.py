"""Reads a report as a browser's parser would."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

_VOID = {"meta", "link", "input", "br"}


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()
        self.tree.start("document", {})

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, {name: value or "" for name, value in attrs})
        if tag in _VOID:
            self.tree.end(tag)

    def handle_endtag(self, tag):
        self.tree.end(tag)

    def handle_data(self, data):
        self.tree.data(data)


def parse_page(html):
    parser = _Parser()
    parser.feed(html)
    return parser.tree.end("document")


def by_id(page, name):
    return page.find(f".//*[@id='{name}']")


def text_of(element):
    return " ".join(" ".join(element.itertext()).split())
