"""Using the server's pages on a phone."""

import contextlib

import pytest

from tests.server.serving import until

PHONE = {"width": 320, "height": 640}
# The figures that break across lines or are cut off. Only the grid of all the puzzles is meant
# to be scrolled sideways.
SPOILT = r"""() => {
    const spoilt = [], range = new Range();
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let text; text = texts.nextNode();) {
        const parent = text.parentElement;
        if (parent.closest("pre, code, textarea, .unseen")) continue;
        for (const figure of text.data.matchAll(/[-+±]?\d([\d.:]*\d)?%?((?<=\.\d{3}) m?s\b)?/g)) {
            range.setStart(text, figure.index);
            range.setEnd(text, figure.index + figure[0].length);
            const rects = [...range.getClientRects()].filter((each) => each.width);
            const boxes = [parent.closest(".card, main"), parent.closest("th, td, .tag, dd, li")];
            const isOutside = (box) => box && !box.querySelector("#grid") && rects.some((rect) => {
                const { left, right } = box.getBoundingClientRect();
                return rect.left < left - 0.5 || rect.right > right + 0.5;
            });
            const lines = new Set(rects.map((each) => each.top)).size;
            const how = lines > 1 ? "breaks" : boxes.some(isOutside) ? "is cut off" : "";
            if (how) spoilt.push(`${figure[0]} ${how} in ${parent.outerHTML.slice(0, 100)}`);
        }
    }
    if (document.documentElement.scrollWidth > innerWidth) spoilt.push("it is too wide");
    return spoilt;
}"""


def follow(page, name, role="link"):
    assert page.evaluate(SPOILT) == [], page.url
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).click()


def press(page, name):
    follow(page, name, "button")


def reload(page):
    """After a change of phase the page may be doing so itself just then, which fails ours."""
    refused = pytest.importorskip("playwright.sync_api").Error

    def is_done():
        with contextlib.suppress(refused):
            return page.reload()

    until(is_done)
