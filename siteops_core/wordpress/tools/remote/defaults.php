<?php
// Set the administration address and the time zone, and add the users that are missing. Nobody is mailed.

namespace SiteOps;

function main(array $arguments): array
{
    add_filter('pre_wp_mail', '__return_false');
    add_filter('send_site_admin_email_change_email', '__return_false');
    $result = ['done' => [], 'faults' => []];
    foreach (array_filter(['admin_email' => $arguments['email'], 'timezone_string' => $arguments['timezone']]) as $name => $value) {
        if (update_option($name, $value)) {
            $result['done'][] = "Set $name to $value.";
        } elseif (get_option($name) !== $value) {
            $result['faults'][] = "WordPress does not take $value as its $name.";
        }
    }
    foreach ($arguments['users'] as $user) {
        if (username_exists($user['username']) || email_exists($user['email'])) {
            continue;
        }
        $fault = add_default_user($user);
        if ($fault) {
            $result['faults'][] = "The user {$user['username']} was not added: $fault";
        } else {
            $result['done'][] = "Added the user {$user['username']} as {$user['role']}.";
        }
    }
    return $result;
}

function add_default_user(array $user): ?string
{
    if (!get_role($user['role'])) {
        return "The site has no role {$user['role']}.";
    }
    $added = wp_insert_user(wp_slash([
        'user_login' => $user['username'],
        'user_email' => $user['email'],
        'user_pass' => wp_generate_password(40),
        'first_name' => $user['first_name'],
        'last_name' => $user['last_name'],
        'role' => $user['role'],
    ]));
    return is_wp_error($added) ? $added->get_error_message() : null;
}
