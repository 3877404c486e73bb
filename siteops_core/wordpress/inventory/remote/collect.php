<?php
// Everything a sync reads from a site. The worker compares the file hashes with the official lists.

namespace SiteOps;

function main(array $arguments): array
{
    $plugins = plugins();
    return settings() + [
        'plugins' => array_merge($plugins['listed'], must_use_plugins(), dropins()),
        'themes' => themes(),
        'users' => users($arguments['most_users']),
        'privileged_users' => privileged_users(),
        'mu_plugin_files' => must_use_names(),
        'loose_file_hashes' => loose_files(),
        'error_logs' => error_logs(),
        'restic_cache' => (string) folder_size(getenv('HOME') . '/.cache/restic'),
        'plugin_folders' => $plugins['folders'],
        'core_prefix' => encode_name(ltrim(relative_path(folders()->root, folders()->core) . '/', '/')),
        'core_files' => core_files(),
        'session_signal' => session_signal($arguments['takeover_capabilities']),
    ];
}
