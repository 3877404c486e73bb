<?php
// Answers only if WordPress loads with all its plugins and its theme. Plugins may move the login page, so ask here.

namespace SiteOps;

const SESSION_SECONDS = 900;

function main(array $arguments): array
{
    $posts = get_posts(['numberposts' => 1, 'has_password' => false]);
    return [
        'home_url' => home_url(),
        'login_url' => wp_login_url(),
        'core_url' => site_url(),
        'post_url' => $posts ? (string) get_permalink($posts[0]) : '',
        'is_network' => is_multisite(),
        'running' => (object) running(),
    ] + sign_in($arguments['session']);
}

// A session of the first administrator, which traces.php ends.
function sign_in(string $token): array
{
    $administrators = get_users(['role' => 'administrator', 'number' => 1, 'orderby' => 'ID', 'fields' => 'ID']);
    if (!$user = (int) reset($administrators)) {
        return [];
    }
    $expires = time() + SESSION_SECONDS;
    \WP_Session_Tokens::get_instance($user)->update($token, ['expiration' => $expires, 'login' => time(), 'ua' => 'SiteOps']);
    $cookies = [];
    foreach (['auth' => AUTH_COOKIE, 'secure_auth' => SECURE_AUTH_COOKIE, 'logged_in' => LOGGED_IN_COOKIE] as $scheme => $name) {
        $cookies[] = $name . '=' . rawurlencode(wp_generate_auth_cookie($user, $expires, $scheme, $token));
    }
    return ['user_id' => $user, 'cookie' => implode('; ', $cookies)];
}

// Each active plugin that was loaded, and the theme: how many hooks it has set, and what it needs and lacks.
function running(): array
{
    $loaded = array_flip(get_included_files());
    $hooks = hooks_by_file();
    $found = [];
    foreach (array_merge(wp_get_active_and_valid_plugins(), is_multisite() ? wp_get_active_network_plugins() : []) as $file) {
        if (isset($loaded[$real = realpath($file)])) {
            $top = explode('/', $name = plugin_basename($file))[0];
            $own = fn ($path) => $top === $name ? $path === $real : strpos($path, dirname($real) . '/') === 0;
            $found['plugin ' . encode_name($top === $name ? substr($name, 0, -4) : $top)] = [
                'file' => encode_name($name),
                'hooks' => array_sum(array_filter($hooks, $own, ARRAY_FILTER_USE_KEY)),
                'lacks' => lacks($file),
            ];
        }
    }
    foreach ([get_template() => get_template_directory(), get_stylesheet() => get_stylesheet_directory()] as $slug => $folder) {
        if (is_file("$folder/style.css")) {
            $found['theme ' . encode_name((string) $slug)] = ['lacks' => lacks("$folder/style.css")];
        }
    }
    return $found;
}

function lacks(string $file): string
{
    [$php, $wordpress, $plugins] = get_file_data($file, ['Requires PHP', 'Requires at least', 'Requires Plugins']);
    if ($php && version_compare(PHP_VERSION, $php, '<')) {
        return "PHP $php";
    }
    if ($wordpress && version_compare(explode('-', $GLOBALS['wp_version'])[0] . '.0', $wordpress, '<')) {
        return "WordPress $wordpress";
    }
    $active = array_merge((array) get_option('active_plugins'), array_keys((array) get_site_option('active_sitewide_plugins', [])));
    $missing = array_diff(array_filter(array_map('trim', explode(',', $plugins))), array_map('dirname', $active));
    return $missing ? 'the plugin ' . reset($missing) : '';
}

// A plugin that gives up at its first lines sets no hook, except perhaps one to say so.
function hooks_by_file(): array
{
    $counts = [];
    foreach ($GLOBALS['wp_filter'] as $name => $hook) {
        foreach (strpos((string) $name, 'admin_notices') === false ? $hook->callbacks ?? [] : [] as $callbacks) {
            foreach (array_column($callbacks, 'function') as $callback) {
                try {
                    $code = is_array($callback) ? new \ReflectionMethod(...$callback) : new \ReflectionFunction($callback);
                    $file = (string) $code->getFileName();
                    $counts[$file] = ($counts[$file] ?? 0) + 1;
                } catch (\Throwable $error) {
                    continue;
                }
            }
        }
    }
    return $counts;
}
