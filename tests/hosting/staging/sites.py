"""Looking at lab sites, and at how a command ended."""

import requests

PAGE_CACHE = """<?php
$stored = WP_CONTENT_DIR . '/%s/front.html';
if (PHP_SAPI !== 'cli' && $_SERVER['REQUEST_URI'] === '/') {
    is_file($stored) && exit(file_get_contents($stored));
    ob_start(function ($page) use ($stored) {
        @mkdir(dirname($stored), 0755, true);
        http_response_code() === 200 && file_put_contents($stored, $page);
        return $page;
    });
}
"""


def configure(site, old, new):
    config = site.path / "wp-config.php"
    config.write_text(config.read_text().replace(old, new))


def succeeded(job):
    assert job["ok"], (job["results"], job["response"])
    return job["response"]


def error_of(job):
    assert not job["ok"], job["response"]
    return job["results"][0]["error"]


def write(site, path, content="text"):
    file = site.path / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content)
    return file


def option(site, name):
    rows = site.sql(f"SELECT option_value FROM {site.prefix}options WHERE option_name = '{name}'")
    return rows[0][0] if rows else None


def titles(site):
    rows = site.sql(f"SELECT post_title FROM {site.prefix}posts WHERE post_type = 'post' AND ID > 3 ORDER BY ID")
    return [title for (title,) in rows]


def add_post(site, title, content=""):
    post = f"['post_title' => '{title}', 'post_content' => '{content}', 'post_status' => 'publish']"
    return int(site.php(f"echo wp_insert_post({post});"))


def tables(site):
    return sorted(name for (name,) in site.sql("SHOW TABLES"))


def page(site, path="/"):
    return requests.get(site.url + path, timeout=60, allow_redirects=False)


def sends_mail(site):
    watch = "add_action('phpmailer_init', fn ($mailer) => exit($mailer->getToAddresses() ? 'sent' : ''), PHP_INT_MAX);"
    sender = "add_filter('wp_mail_from', fn () => 'site@example.test');"
    return site.php(f"{watch} {sender} wp_mail('customer@example.test', 'Order', 'Thanks');") == "sent"
