<?php
// A file is named as in the usual layout, wherever the site keeps its folders.

namespace SiteOps;

function usual_folders(): array
{
    return [
        'wp-content/plugins' => folders()->plugins,
        'wp-content/mu-plugins' => folders()->mu_plugins,
        'wp-content/themes' => get_theme_root(),
        'wp-content' => folders()->content,
    ];
}

function located(string $name): string
{
    $name = decode_name($name);
    foreach (usual_folders() as $prefix => $folder) {
        if (strpos($name, "$prefix/") === 0) {
            return $folder . substr($name, strlen($prefix));
        }
    }
    return $name === 'wp-config.php' ? folders()->config_file : folders()->root . "/$name";
}
