"""Coming between a page and its server."""

from tests.installation import wait_for


def intercept(page, pattern, handler, **options):
    """As `page.route`, which returns a moment before it holds: a key's request can slip through."""
    page.route("**/intercepted", lambda route: route.fulfill(status=204))
    wait_for(lambda: page.evaluate("fetch('/intercepted').then(({ ok }) => ok)"))
    page.route(pattern, handler, **options)
