<?php
// The site's users. Administrators come first, so that a shop's customers cannot push one past the limit.

namespace SiteOps;

const MOST_USERS = 5000;

function main(array $arguments): array
{
    $query = ['orderby' => 'ID', 'number' => MOST_USERS, 'count_total' => false];
    $users = array_merge(
        get_users($query + ['role' => 'administrator']),
        get_users($query + ['role__not_in' => ['administrator']])
    );
    return array_map(fn ($user) => [
        'ID' => $user->ID,
        'user_login' => $user->user_login,
        'display_name' => $user->display_name,
        'user_email' => $user->user_email,
        'user_registered' => $user->user_registered,
        'roles' => implode(',', $user->roles),
    ], array_slice($users, 0, MOST_USERS));
}
