<?php
// Who is meant, and whether they already have the role. With `check` it fails if the change must not be made.

namespace SiteOps;

function main(array $order): array
{
    $users = accounts_of($order['user']);
    $role = $order['role'] === '' ? null : get_role($order['role']);
    $is_done = $role && $users && !array_filter($users, fn ($user) => !has_only_role($user, $order));
    if ($order['check'] && !$is_done && ($users || $order['deed'] === 'add')) {
        check($order, $users);
    }
    return [
        'users' => array_map(__NAMESPACE__ . '\described', $users),
        'new_login' => $order['deed'] === 'add' && !$users ? ($order['login'] ?: free_login($order['user'])) : '',
        'is_done' => $is_done,
        'role_can_take_over' => $role && array_intersect(array_keys(array_filter($role->capabilities)), $order['takeover']),
    ];
}

function has_only_role(\WP_User $user, array $order): bool
{
    $grants = grants_of($user);
    foreach (sites_for_role($user, $order['deed']) as $site) {
        if (array_values(array_filter($grants[$site] ?? [], [wp_roles(), 'is_role'])) !== [$order['role']]) {
            return false;
        }
    }
    return $order['deed'] === 'add' || $order['role'] === 'administrator' || !is_network_admin($user);
}

function check(array $order, array $users): void
{
    if ($order['role'] !== '' && !get_role($order['role'])) {
        fail('unknown_role', "The site has no role {$order['role']}.");
    }
    if ($order['deed'] === 'add' && $users && ($has = grants_of($users[0])[get_current_blog_id()] ?? [])) {
        fail('exists', "{$users[0]->user_login} has an account already, as " . implode(', ', $has) . '. Change their role instead.');
    }
    if ($order['deed'] === 'add' && !$users && $order['login'] && username_exists($order['login'])) {
        fail('exists', "The login {$order['login']} belongs to someone with another email address.");
    }
    if ($order['deed'] === 'remove' || ($order['deed'] === 'set-role' && $order['role'] !== 'administrator')) {
        refuse_if_last($users);
    }
    if ($order['deed'] === 'remove') {
        defined('CUSTOM_USER_TABLE') && fail('refused', 'The site shares its users with another WordPress, whose content would lose its author.');
        heir_on(get_current_blog_id(), $users, $order['reassign_to']);
    }
}

function free_login(string $email): string
{
    $plain = substr(strtolower(sanitize_user(strstr($email, '@', true), true)), 0, 45) ?: 'user';
    for ($login = $plain, $number = 2; username_exists($login); $number++) {
        $login = $plain . $number;
    }
    return $login;
}

function described(\WP_User $user): array
{
    $roles = array_filter(array_unique(array_merge([], ...grants_of($user))), [wp_roles(), 'is_role']);
    $facts = array_intersect_key((array) $user->data, array_flip(['ID', 'user_login', 'user_email', 'display_name']));
    return $facts + ['roles' => implode(',', array_merge($roles, is_network_admin($user) ? ['super-admin'] : []))];
}
