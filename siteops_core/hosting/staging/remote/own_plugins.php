<?php
// Write or remove some of our must-use plugins, and return all that are there then, each as [base64, mode].

namespace SiteOps;

function main(array $arguments): object
{
    table_prefix();
    $folder = setting('WPMU_PLUGIN_DIR', WP_CONTENT_DIR . '/mu-plugins');
    foreach ($arguments['changes'] as $name => $plugin) {
        $file = "$folder/" . basename($name);
        if (!($plugin ? write_whole($file, base64_decode($plugin[0]), $plugin[1]) : @unlink($file))) {
            fail('not_writable', "Could not change $file. Check the folder's permissions and the free disk space.");
        }
    }
    $found = [];
    foreach (@scandir($folder) ?: [] as $name) {
        if (fnmatch($arguments['pattern'], $name) && is_file("$folder/$name")) {
            $found[$name] = [base64_encode(file_get_contents("$folder/$name")), fileperms("$folder/$name") & 0777];
        }
    }
    return (object) $found;
}

function write_whole(string $file, string $code, int $mode): bool
{
    @mkdir(dirname($file), 0755, true);
    $draft = dirname($file) . '/.siteops-' . bin2hex(random_bytes(8));
    $written = @file_put_contents($draft, $code) === strlen($code) && @chmod($draft, $mode) && @rename($draft, $file);
    @unlink($draft);
    return $written;
}
