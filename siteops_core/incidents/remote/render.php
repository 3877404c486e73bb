<?php
// Builds the home page as a visit would, and answers with the fatal error that this meets. It needs no log.
namespace SiteOps;

// Registered ahead of the usual handler, which would give the error as a sentence.
register_shutdown_function(function () {
    $error = error_get_last();
    if (Run::$replied || !$error || !($error['type'] & (E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR))) {
        return;
    }
    preg_match_all('/^#\d+ (.+?)\((\d+)\): /m', $error['message'], $callers, PREG_SET_ORDER);
    $places = [place($error['file'], $error['line'])];
    foreach ($callers as [, $file, $line]) {
        $places[] = place($file, (int) $line);
    }
    // A syntax error quotes the source, and in wp-config.php that may be a password.
    $is_secret = $error['type'] === E_PARSE && !$places[0]['path'];
    $message = $is_secret ? 'Syntax error' : preg_replace('/( in \S+:\d+)?\n.*/s', '', $error['message']);
    reply(['result' => ['message' => substr($message, 0, 500), 'places' => array_slice($places, 0, 50)]]);
});

// `path` is the file's in a quicksave, or empty for one that quicksaves do not keep.
function place(string $file, int $line): array
{
    $tops = [
        'mu-plugins' => defined('WPMU_PLUGIN_DIR') ? WPMU_PLUGIN_DIR : '',
        'plugins' => defined('WP_PLUGIN_DIR') ? WP_PLUGIN_DIR : '',
        'themes' => defined('WP_CONTENT_DIR') ? WP_CONTENT_DIR . '/themes' : '',
        'core/wp-includes' => folders()->core . '/wp-includes',
        'core/wp-admin' => folders()->core . '/wp-admin',
    ];
    $seen = function_exists('plugin_basename') ? array_flip($GLOBALS['wp_plugin_paths'] ?? []) : [];
    foreach ($seen as $target => $link) {
        $file = strpos($file, "$target/") === 0 ? $link . substr($file, strlen($target)) : $file;
    }
    $path = preg_match('~^' . preg_quote(folders()->core, '~') . '/((?!wp-config)[^/]+)$~', $file, $own) ? "core/$own[1]" : '';
    foreach (array_filter($tops) as $top => $folder) {
        foreach (array_filter([$folder, realpath($folder)]) as $base) {
            $path = $path ?: (strpos($file, "$base/") === 0 ? $top . substr($file, strlen($base)) : '');
        }
    }
    return ['file' => encode_name($file), 'line' => $line, 'path' => encode_name($path)];
}

function main(array $arguments): ?array
{
    defined('WP_USE_THEMES') || define('WP_USE_THEMES', true);
    $_SERVER += ['REQUEST_METHOD' => 'GET', 'SERVER_PROTOCOL' => 'HTTP/1.1', 'HTTP_HOST' => (string) parse_url(home_url(), PHP_URL_HOST)];
    $_SERVER['REQUEST_URI'] = (string) parse_url(home_url('/'), PHP_URL_PATH);
    remove_action('template_redirect', 'redirect_canonical');
    wp();
    require ABSPATH . WPINC . '/template-loader.php';
    return null;
}
