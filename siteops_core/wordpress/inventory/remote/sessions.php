<?php
// Who could take the site over, and how many sessions they have. No token or address leaves the site.

namespace SiteOps;

const MOST_ACCOUNTS = 2000;

// Only the cause if it could not be read, since half an answer would make the next whole one look like a break-in.
function session_signal(array $takeover): array
{
    global $wpdb;
    $super_admins = is_multisite() ? array_values(array_filter((array) get_super_admins(), 'is_string')) : [];
    $others = is_multisite() ? $wpdb->get_col("SELECT blog_id FROM $wpdb->blogs WHERE blog_id <> " . get_current_blog_id()) : [];
    if (is_multisite() && $wpdb->last_error) {
        return ['error' => $wpdb->last_error];
    }
    $accounts = $injected = $administrators = $capable = $all_roles = $audit = [];
    foreach ([0, ...array_map('intval', $others)] as $site) {
        $roles = $site ? stored_array(maybe_serialize(get_blog_option($site, $wpdb->get_blog_prefix($site) . 'user_roles'))) : wp_roles()->roles;
        $powers = array_map(fn ($role) => granted_among($role['capabilities'] ?? null, $takeover), $roles);
        $users = powerful_users($wpdb->get_blog_prefix($site ?: null), array_filter($powers), $takeover, $site ? [] : $super_admins);
        if ($users === null) {
            return ['error' => $wpdb->last_error];
        }
        $place = $site ? " on site $site" : '';
        foreach (array_filter($powers) as $name => $granted) {
            if ($name !== 'administrator') {
                $audit["$name$place"] = $granted;
            }
            $all_roles[$name === 'administrator' ? $name : "$name$place"] = true;
        }
        foreach ($users as $user) {
            if ($site && in_array($user->user_login, $super_admins, true)) {
                continue;
            }
            $held = array_map('strval', array_keys(array_intersect_key($user->grants, $powers)));
            $is_admin = in_array('administrator', $held, true);
            $accounts[] = ['user_id' => (int) $user->ID, 'login' => $user->user_login . $place, 'is_admin' => $is_admin];
            $capable[$user->ID] = $user;
            if ($is_admin) {
                $administrators[$user->ID] = $user;
                continue;
            }
            $by_role = array_merge([], ...array_values(array_intersect_key($powers, $user->grants)));
            if ($own = array_values(array_diff(granted_among($user->grants, $takeover), $by_role))) {
                $injected[] = end($accounts) + ['injected_caps' => $own, 'base_roles' => $held];
            }
        }
    }
    return [
        'total_users' => (int) $wpdb->get_var("SELECT COUNT(*) FROM $wpdb->users"),
        'session_token_rows' => (int) $wpdb->get_var("SELECT COUNT(*) FROM $wpdb->usermeta WHERE meta_key = 'session_tokens'"),
        'administrator' => tier($administrators),
        'admin_capable' => tier($capable),
        'accounts' => $accounts,
        'injected_users' => $injected,
        'admin_capable_roles' => array_map('strval', array_keys($all_roles)),
        'redefined_role_audit' => (object) $audit,
        'super_admins' => $super_admins,
        'covers_network' => is_multisite(),
    ];
}

function granted_among($capabilities, array $wanted): array
{
    return is_array($capabilities) ? array_values(array_filter($wanted, fn ($name) => !empty($capabilities[$name]))) : [];
}

function stored_array($serialized): array
{
    $value = @unserialize(trim((string) $serialized), ['allowed_classes' => false]);
    return is_array($value) ? $value : [];
}

// From the tables themselves, as malware hides its users from WordPress's lists. Even a large shop has few distinct
// grants, so those are judged first. The newest users come first, so that the limit never hides a new one.
function powerful_users(string $prefix, array $capable_roles, array $takeover, array $super_admins): ?array
{
    global $wpdb;
    $key = $wpdb->prepare('%s', "{$prefix}capabilities");
    $digests = [];
    $distinct = "SELECT HEX(meta_value), MIN(meta_value) FROM $wpdb->usermeta WHERE meta_key = $key GROUP BY 1";
    foreach ($wpdb->get_results($distinct, ARRAY_N) ?: [] as [$digest, $value]) {
        $grants = stored_array($value);
        if (array_intersect_key($grants, $capable_roles) || granted_among($grants, $takeover)) {
            $digests[] = $digest;
        }
    }
    if ($wpdb->last_error) {
        return null;
    }
    $listed = fn ($values) => implode(',', array_map(fn ($value) => $wpdb->prepare('%s', $value), $values)) ?: 'NULL';
    $rows = $wpdb->get_results(
        "SELECT ID, user_login, held.meta_value AS grants,"
        . " (SELECT meta_value FROM $wpdb->usermeta WHERE user_id = ID AND meta_key = 'session_tokens' LIMIT 1) AS sessions"
        . " FROM $wpdb->users LEFT JOIN $wpdb->usermeta held ON held.user_id = ID AND held.meta_key = $key"
        . " WHERE HEX(held.meta_value) IN ({$listed($digests)}) OR user_login IN ({$listed($super_admins)})"
        . ' ORDER BY ID DESC LIMIT ' . MOST_ACCOUNTS
    );
    $users = [];
    foreach ($rows ?: [] as $user) {
        $user->grants = stored_array($user->grants);
        $users[$user->ID] ??= $user;
    }
    return $wpdb->last_error ? null : array_reverse($users);
}

function tier(array $users): array
{
    $addresses = [];
    foreach ($users as $user) {
        foreach (stored_array($user->sessions) as $session) {
            if (is_array($session) && is_numeric($session['expiration'] ?? null) && $session['expiration'] >= time()) {
                $addresses[] = is_string($session['ip'] ?? null) ? $session['ip'] : '';
            }
        }
    }
    $unique = count(array_unique(array_filter($addresses)));
    return ['users' => count($users), 'active_sessions' => count($addresses), 'unique_ips' => $unique];
}
