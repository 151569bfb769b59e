"""A task's Markdown as HTML. It may be a stranger's: no HTML, picture or odd link passes."""

from markdown_it import MarkdownIt
from markupsafe import Markup


class _Renderer(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.startswith(("https://", "http://"))


def as_html(markdown: str) -> Markup:
    renderer = _Renderer("commonmark", {"html": False}).enable("table").disable("image")
    tokens = renderer.parse(markdown)
    for token in tokens:
        if token.type.startswith("heading"):  # beneath the page's own two levels
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"
    return Markup(renderer.renderer.render(tokens, renderer.options, {}))
