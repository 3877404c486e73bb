import pytest

from siteops_core.base.fetching import Fetched
from siteops_core.wordpress.pages import problem_with, visit

FATAL = b"<br />\n<b>Fatal error</b>:  Uncaught Error: x() in <b>/a.php</b> on line <b>3</b><br />"


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (b"<html><body>Welcome</body></html>", None),
        (b"<html><body><h1>Error establishing a database connection</h1>How to mend it</body></html>", None),
        (b"<html><body>" + FATAL + b"is what you may see.</body></html>", None),
        (b"<html><body>Welcome" + FATAL, "The page ends in a fatal PHP error."),
        (b"\nParse error: syntax error in /a.php on line 3\n", "The page ends in a fatal PHP error."),
        (b'<body id="error-page">Ein kritischer Fehler</body>', "WordPress shows an error page."),
        (b" \n", "The page is blank."),
        (b"<?php require 'wp-blog-header.php';", "The server sends PHP code without running it."),
    ],
)
def test_a_page_with_status_200_is_judged_by_what_it_shows(body, problem):
    assert problem_with(Fetched("https://example.test/", 200, {}, body)) == problem


def test_wordpress_error_pages_are_recognised_even_when_served_as_200(wordpress):
    def problem():
        return visit(wordpress.url, allowed_hosts=["127.0.0.1"]).problem

    wordpress.serve()
    assert problem() is None
    assert visit(wordpress.url, allowed_hosts=[]).refused

    wordpress.add_plugin("broken", code="no_such_function();")
    assert problem() == "The page answers with status 500. WordPress reports a critical error."

    config = wordpress.path / "wp-config.php"
    always_200 = "<?php header_register_callback(fn () => header('HTTP/1.1 200 OK'));"
    config.write_text(config.read_text().replace("<?php", always_200))
    assert problem() == "WordPress reports a critical error."

    config.write_text(config.read_text().replace(wordpress.database.password, "wrong"))
    assert problem() == "WordPress cannot connect to its database."

    (wordpress.path / ".maintenance").write_text("<?php $upgrading = time();")
    assert problem() == "WordPress is in maintenance mode."
