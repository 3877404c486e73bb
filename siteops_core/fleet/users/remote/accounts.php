<?php
// Finding a person's accounts, and what stands in the way of changing them. It reads the tables themselves, since a
// plugin can hide a user from WordPress's lists.

namespace SiteOps;

// The database also takes é for e, which would be another person.
function accounts_of(string $user): array
{
    global $wpdb;
    $rows = $wpdb->get_results($wpdb->prepare(
        "SELECT ID, user_login, user_email FROM $wpdb->users WHERE user_login = %s OR user_email = %s ORDER BY ID LIMIT 100",
        $user,
        $user
    ));
    $wpdb->last_error && fail(STEP_DATABASE, "The users could not be read: {$wpdb->last_error}.");
    $pattern = '/^' . preg_quote($user, '/') . '$/iuD';
    $same = array_filter($rows, fn ($row) => preg_grep($pattern, [$row->user_login, $row->user_email]));
    return array_map(fn ($row) => new \WP_User((int) $row->ID), array_values($same));
}

function on_site(int $site, callable $step)
{
    is_multisite() && switch_to_blog($site);
    $result = $step();
    is_multisite() && restore_current_blog();
    return $result;
}

// The roles and capabilities that a user was given, by site.
function grants_of(\WP_User $user): array
{
    global $wpdb;
    $grants = [];
    foreach (site_ids() as $site) {
        if (is_array($given = get_user_meta($user->ID, $wpdb->get_blog_prefix($site) . 'capabilities', true))) {
            $grants[$site] = array_map('strval', array_keys(array_filter($given)));
        }
    }
    return $grants;
}

function is_network_admin(\WP_User $user): bool
{
    return is_multisite() && in_array($user->user_login, (array) get_super_admins(), true);
}

function others_among(array $ids, array $users): array
{
    return array_values(array_diff(array_map('intval', $ids), array_column($users, 'ID')));
}

function other_super_admins(array $users): array
{
    $logins = is_multisite() ? (array) get_super_admins() : [];
    return others_among(array_filter(array_map('username_exists', $logins)), $users);
}

// Oldest first. A network's super admins administer each of its sites.
function other_administrators(int $site, array $users): array
{
    global $wpdb;
    $ids = $wpdb->get_col($wpdb->prepare(
        "SELECT ID FROM $wpdb->users JOIN $wpdb->usermeta ON user_id = ID WHERE meta_key = %s AND meta_value LIKE %s ORDER BY ID",
        $wpdb->get_blog_prefix($site) . 'capabilities',
        '%"administrator"%'
    ));
    return array_merge(others_among($ids, $users), other_super_admins($users));
}

function refuse_if_last(array $users): void
{
    foreach ($users as $user) {
        if (is_network_admin($user) && isset($GLOBALS['super_admins'])) {
            fail('refused', "wp-config.php makes $user->user_login a super admin. Take them out of \$super_admins first.");
        }
        $is_last = is_network_admin($user) && !other_super_admins($users);
        foreach (grants_of($user) as $site => $grants) {
            $is_last = $is_last || (in_array('administrator', $grants, true) && !other_administrators($site, $users));
        }
        $is_last && fail('last_administrator', "$user->user_login is the last administrator, and keeps that access. Add another one first.");
    }
}

function heir_on(int $site, array $users, ?string $named): int
{
    $heirs = $named ? others_among(array_column(accounts_of($named), 'ID'), $users) : other_administrators($site, $users);
    return $heirs[0] ?? fail('no_heir', 'The site has no other ' . ($named ? "user $named" : 'administrator') . ' to give the content to.');
}

// A new member joins the main site. Someone whose role changes has it changed wherever they have one.
function sites_for_role(\WP_User $user, string $deed): array
{
    return ($deed === 'add' ? [] : array_keys(grants_of($user))) ?: [get_current_blog_id()];
}
