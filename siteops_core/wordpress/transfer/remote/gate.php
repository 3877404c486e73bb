<?php
// Visitors wait while a site is cut over, so that none sees half of it. WordPress runs .maintenance before all else.

namespace SiteOps;

// One who has waited in vain, or has loaded a part of another WordPress version, gets WordPress's 503 page.
const GATE = <<<'PHP'
<?php // SiteOps is changing this site, and removes this file when it is done.
$upgrading = (function () {
    $core = @fileinode(__DIR__ . '/wp-includes/version.php');
    for ($turns = 0; ($since = @filemtime(__FILE__)) && time() - $since < 15 && $turns < 300; $turns++) {
        usleep(50000);
        clearstatcache();
    }
    return $since ?: ($core === @fileinode(__DIR__ . '/wp-includes/version.php') ? 0 : time());
})();
PHP;

// A file that is there already is someone else's, and keeps visitors out as well.
function close_gate(string $core, string $draft): void
{
    if (!file_exists("$core/.maintenance") && @file_put_contents($draft, GATE) === strlen(GATE)) {
        @chmod($draft, 0644);
        @rename($draft, "$core/.maintenance");
    }
}

function open_gate(string $core): void
{
    if (@file_get_contents("$core/.maintenance") === GATE) {
        @unlink("$core/.maintenance");
    }
}

// A request that is under way has a connection. It gets a moment to end, so that its rows stay together.
function let_requests_end(): void
{
    $others = 'SELECT 1 FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND ID <> CONNECTION_ID() AND TIME < 30';
    for ($until = microtime(true) + 3; microtime(true) < $until && rows($others, 'look for requests');) {
        usleep(20000);
    }
}
