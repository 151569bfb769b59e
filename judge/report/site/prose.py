"""A task's Markdown as HTML. It may be a stranger's: no HTML, picture or odd link passes."""

from markdown_it import MarkdownIt
from markupsafe import Markup


class _Renderer(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.startswith(("https://", "http://"))


def as_html(markdown: str, levels_above: int = 2) -> Markup:
    """Its headings come beneath so many levels of the page's own."""
    renderer = _Renderer("commonmark", {"html": False}).enable("table").disable("image")
    tokens = renderer.parse(markdown)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{min(6, int(token.tag[1]) + levels_above)}"
        if style := token.attrs.pop("style", None):  # a strict policy allows none inline
            token.attrs["class"] = str(style).replace("text-align:", "to-")
    return Markup(renderer.renderer.render(tokens, renderer.options, {}))
