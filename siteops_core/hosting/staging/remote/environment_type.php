<?php
// A copy whose wp-config.php calls it production is renamed, as no plugin can overrule that. Returns whether it was.

namespace SiteOps;

function main(array $arguments): bool
{
    $file = realpath(folders()->config_file);
    $old = file_get_contents($file);
    $new = preg_replace('/^(\s*define\s*\(\s*[\'"]WP_ENVIRONMENT_TYPE[\'"]\s*,\s*[\'"])production(?=[\'"])/m', '$1staging', $old);
    if ($new !== $old && !replace_file($file, $new)) {
        fail('not_writable', "$file sets WP_ENVIRONMENT_TYPE to production, and cannot be written. Set it to staging.");
    }
    return $new !== $old;
}
