<?php
// The version that is on the disk now. No plugin or theme runs, so a broken one can be read too.

namespace SiteOps;

function main(array $arguments): string
{
    if ($arguments['type'] === 'core') {
        return $GLOBALS['wp_version'];
    }
    $file = $arguments['type'] === 'theme'
        ? get_theme_root() . '/' . decode_name($arguments['slug']) . '/style.css'
        : folders()->plugins . '/' . decode_name($arguments['file']);
    return is_file($file) ? get_file_data($file, ['Version'])[0] : '';
}
