<?php
// Makes the change with WordPress's own functions. Each step may be run again after a crash.

namespace SiteOps;

function main(array $order): array
{
    require_once ABSPATH . 'wp-admin/includes/user.php';
    require_once ABSPATH . 'wp-admin/includes/ms.php';
    $users = accounts_of($order['user']);
    $steps = ['add' => 'add', 'remove' => 'remove', 'set-role' => 'set_role', 'reset-password' => 'reset_password', 'end-sessions' => 'sign_out'];
    $step = __NAMESPACE__ . '\\' . $steps[$order['deed']];
    $notes = [];
    foreach ($users ?: ($order['deed'] === 'add' ? [null] : []) as $user) {
        array_push($notes, ...$step($user, $order, $users));
    }
    $unmailed = $order['send_email'] ? array_filter(accounts_of($order['user']), fn ($user) => !mail_link($user)) : [];
    return ['notes' => array_slice(array_values(array_unique($notes)), 0, 100), 'mail_failed' => (bool) $unmailed];
}

// WordPress checks a password as the login form posts it, with slashes.
function password_of(array $order): string
{
    return wp_slash($order['password'] ?? wp_generate_password(40));
}

function add(?\WP_User $user, array $order): array
{
    if ($user) {
        return [...set_role($user, $order, [$user]), "$user->user_login had an account with no role here, whose password stays."];
    }
    $facts = ['user_login' => $order['login'], 'user_email' => $order['user'], 'display_name' => $order['name'], 'role' => $order['role']];
    $id = wp_insert_user(wp_slash($facts) + ['user_pass' => password_of($order)]);
    is_wp_error($id) && fail('refused', strip_tags($id->get_error_message()));
    return [];
}

function set_role(\WP_User $user, array $order, array $users): array
{
    $is_demotion = $order['deed'] === 'set-role' && $order['role'] !== 'administrator';
    if ($is_demotion) {
        refuse_if_last($users);
        drop_super_admin($user);
    }
    foreach (sites_for_role($user, $order['deed']) as $site) {
        on_site($site, function () use ($user, $order, $site, $is_demotion) {
            $member = new \WP_User($user->ID, '', $site);
            $member->set_role($order['role']);
            foreach ($is_demotion ? $order['takeover'] : [] as $capability) {
                $member->remove_cap($capability);
            }
        });
    }
    return [];
}

// revoke_super_admin() leaves alone whoever has the network's own email address.
function drop_super_admin(\WP_User $user): void
{
    if (is_network_admin($user) && !revoke_super_admin($user->ID)) {
        update_site_option('site_admins', array_values(array_diff(get_super_admins(), [$user->user_login])));
    }
}

function remove(\WP_User $user, array $order, array $users): array
{
    refuse_if_last($users);
    \WP_Session_Tokens::get_instance($user->ID)->destroy_all();
    class_exists('WP_Application_Passwords') && \WP_Application_Passwords::delete_all_application_passwords($user->ID);
    $notes = [];
    // On a network, they may have written on a site that they no longer belong to.
    foreach (site_ids() as $site) {
        array_push($notes, ...on_site($site, fn () => leave($user, $site, heir_on($site, $users, $order['reassign_to']))));
    }
    if (is_multisite()) {
        drop_super_admin($user);
        wpmu_delete_user($user->ID);
    }
    return $notes;
}

function leave(\WP_User $user, int $site, int $heir): array
{
    global $wpdb;
    $posts = $wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE post_author = $user->ID");
    // First, since some plugins delete a user's content as soon as they hear that the user is being deleted.
    if ($wpdb->update($wpdb->posts, ['post_author' => $heir], ['post_author' => $user->ID]) === false) {
        fail('refused', "Their content could not be given to another user: {$wpdb->last_error}.");
    }
    array_map('clean_post_cache', $posts);
    if (!is_multisite() || is_user_member_of_blog($user->ID, $site)) {
        wp_delete_user($user->ID, $heir);
    }
    $where = is_multisite() ? " on site $site" : '';
    $notes = $posts ? [sprintf('Their posts, pages and files%s (%d) now belong to %s.', $where, count($posts), get_userdata($heir)->user_login)] : [];
    if (strcasecmp((string) get_option('admin_email'), $user->user_email) === 0) {
        $notes[] = "WordPress still sends its own mail$where to $user->user_email. Change that under Settings, General.";
    }
    return $notes;
}

function reset_password(\WP_User $user, array $order): array
{
    wp_set_password(password_of($order), $user->ID);
    if (get_userdata($user->ID)->user_pass === $user->user_pass) {
        fail('refused', "The password of $user->user_login did not change.");
    }
    return sign_out($user);
}

function sign_out(\WP_User $user): array
{
    $sessions = \WP_Session_Tokens::get_instance($user->ID);
    $sessions->destroy_all();
    $sessions->get_all() && fail('refused', "The sessions of $user->user_login could not be ended.");
    $kept = count(array_filter((array) get_user_meta($user->ID, '_application_passwords', true)));
    return $kept ? ["The application passwords of $user->user_login ($kept) still work."] : [];
}

function mail_link(\WP_User $user): bool
{
    // WordPress makes the sender's address from this.
    $_SERVER['SERVER_NAME'] ??= (string) parse_url(home_url(), PHP_URL_HOST);
    return function_exists('retrieve_password') && retrieve_password($user->user_login) === true;
}
