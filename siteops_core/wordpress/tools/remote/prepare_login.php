<?php
// Choose the user, and store the row whose deletion will use the link up.

namespace SiteOps;

function main(array $arguments): array
{
    global $wpdb;
    $id = $arguments['wordpress_user'];
    $user = $id ? get_userdata($id) : likeliest_administrator($arguments['email']);
    if (!$user) {
        fail('not_found', $id ? "The site has no user $id." : 'The site has no administrator. Name a user.');
    }
    $row = ['option_name' => $arguments['option'], 'option_value' => '', 'autoload' => 'no'];
    if (!$wpdb->insert("{$wpdb->base_prefix}options", $row)) {
        fail(STEP_DATABASE, "The link could not be stored: {$wpdb->last_error}.");
    }
    return [
        'url' => site_url('wp-login.php', 'login'),
        'user_id' => $user->ID,
        'user_login' => $user->user_login,
        'expires' => time() + $arguments['seconds'],
    ];
}

function likeliest_administrator(string $email): ?\WP_User
{
    [$name, $domain] = explode('@', strtolower($email), 2);
    $best = null;
    $best_likeness = -1;
    foreach (get_users(['role' => 'administrator', 'orderby' => 'ID', 'number' => 1000]) as $user) {
        [$their_name, $their_domain] = explode('@', strtolower($user->user_email) . '@');
        $likeness = 2 * (int) ($their_domain === $domain) + (int) ($their_name === $name);
        if ($likeness > $best_likeness) {
            [$best, $best_likeness] = [$user, $likeness];
        }
    }
    return $best;
}
