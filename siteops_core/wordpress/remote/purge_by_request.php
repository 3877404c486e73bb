<?php
// SiteOps asks for this once, under a name that cannot be guessed, and then removes it.

@unlink(__FILE__);
header('Cache-Control: no-store');
function_exists('apcu_clear_cache') && apcu_clear_cache();
$is_on = function_exists('opcache_reset') && filter_var(ini_get('opcache.enable'), FILTER_VALIDATE_BOOLEAN);
// Other sites may share the cache, so only this one's files go, where the server lets us list them.
$scripts = $is_on && function_exists('opcache_get_status') ? @opcache_get_status()['scripts'] ?? null : null;
foreach (array_keys($scripts ?? []) as $script) {
    strpos($script, dirname(__DIR__)) === 0 && opcache_invalidate($script, true);
}
echo !$is_on || $scripts !== null || @opcache_reset() ? 'emptied' : 'refused';
