<?php
// Answers only if WordPress loads with all its plugins and its theme. Plugins may move the login page, so ask here.

namespace SiteOps;

function main(array $arguments): string
{
    return wp_login_url();
}
