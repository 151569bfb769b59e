"""Using the server's pages on a phone."""

PHONE = {"width": 320, "height": 640}


def follow(page, name, role="link"):
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], page.url
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).click()


def press(page, name):
    follow(page, name, "button")
