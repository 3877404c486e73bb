<?php
// Everyone who may do more than read, on any site of a network, whatever their role is called.

namespace SiteOps;

const MOST_PRIVILEGED = 20000;
const HARMLESS = ['read', 'level_0'];

// Null if they could not be read. MySQL 9 has no MD5(), so grants are told apart by HEX().
function privileged_users(): ?array
{
    global $wpdb;
    $super_admins = is_multisite() ? array_filter((array) get_super_admins(), 'is_string') : [];
    $held = array_fill_keys(array_filter(array_map('username_exists', $super_admins)), ['super-admin']);
    $sites = is_multisite() ? $wpdb->get_col("SELECT blog_id FROM $wpdb->blogs") : [null];
    if (!$sites) {
        return null;
    }
    foreach ($sites as $site) {
        $prefix = $wpdb->get_blog_prefix($site);
        $roles = $site ? (array) maybe_unserialize($wpdb->get_var("SELECT option_value FROM {$prefix}options WHERE option_name = '{$prefix}user_roles'")) : wp_roles()->roles;
        $own = $wpdb->prepare("FROM $wpdb->usermeta WHERE meta_key = %s", "{$prefix}capabilities");
        $names = [];
        foreach ($wpdb->get_results("SELECT HEX(meta_value), MIN(meta_value) $own GROUP BY 1", ARRAY_N) ?: [] as [$digest, $value]) {
            if (grants_more_than_reading($grants = stored_array($value), $roles)) {
                $names["'$digest'"] = array_keys(array_intersect_key($grants, $roles));
            }
        }
        $among = implode(',', array_keys($names)) ?: 'NULL';
        $holders = "SELECT user_id, HEX(meta_value) $own AND HEX(meta_value) IN ($among) ORDER BY meta_value LIKE '%\"administrator\"%' DESC";
        foreach ($wpdb->last_error ? [] : $wpdb->get_results("$holders LIMIT " . MOST_PRIVILEGED, ARRAY_N) as [$id, $digest]) {
            $held[(int) $id] = array_merge($names["'$digest'"], $held[(int) $id] ?? []);
        }
        if ($wpdb->last_error) {
            return null;
        }
    }
    $ids = implode(',', array_slice(array_keys($held), 0, MOST_PRIVILEGED)) ?: 'NULL';
    $users = $wpdb->get_results("SELECT ID, user_login, display_name, user_email FROM $wpdb->users WHERE ID IN ($ids)");
    foreach ($users as $user) {
        $user->roles = implode(',', array_unique($held[$user->ID]));
    }
    return $wpdb->last_error ? null : $users;
}

// A shop's plugins give its customers small rights of their own, which must not make thousands of them count.
function grants_more_than_reading(array $grants, array $roles): bool
{
    foreach (array_keys(array_filter($grants)) as $name) {
        $rights = array_diff(isset($roles[$name]) ? array_keys(array_filter((array) ($roles[$name]['capabilities'] ?? []))) : [$name], HARMLESS);
        $is_public = in_array($name, ['subscriber', 'customer'], true);
        if ($is_public ? preg_grep('/^(manage_options|.*_(users|plugins|themes|posts|pages))$/', $rights) : $rights) {
            return true;
        }
    }
    return false;
}
