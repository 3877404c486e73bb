<?php
// Folders under the web root get 755 and files 644. No link is followed, and what may hold a secret is never opened up.

namespace SiteOps;

const SERVED_THOUGH_HIDDEN = ['.htaccess', '.user.ini', '.well-known'];
const SECRET = '/^(wp-config.*|siteops-.*\.php|.*\.(key|pem|sql|sql\.gz|log))$/';

function main(array $arguments): array
{
    $tally = ['changed' => 0, 'refused' => 0, 'first_refused' => ''];
    for ($folders = [folders()->root]; $folders;) {
        $folder = array_pop($folders);
        foreach (@scandir($folder, SCANDIR_SORT_NONE) ?: [] as $name) {
            $file = "$folder/$name";
            $type = @filetype($file);
            $is_hidden = $name[0] === '.' && !in_array($name, SERVED_THOUGH_HIDDEN, true);
            if ($is_hidden || ($type !== 'dir' && $type !== 'file')) {
                continue;
            }
            $mode = fileperms($file) & 07777;
            // A folder keeps its setgid bit, by which some hosts share files with the web server.
            $wanted = $type === 'dir' ? $mode & 02000 | 0755 : (preg_match(SECRET, $name) ? $mode & 0644 | 0400 : 0644);
            if ($mode !== $wanted && @chmod($file, $wanted)) {
                $tally['changed']++;
            } elseif ($mode !== $wanted) {
                $tally['refused']++;
                $tally['first_refused'] = $tally['first_refused'] ?: encode_name($file);
            }
            if ($type === 'dir') {
                $folders[] = $file;
            }
        }
    }
    return $tally;
}
