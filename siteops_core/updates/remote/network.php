<?php
// The sites of a network that are worth a visit: together they run every plugin and theme that any of its sites runs.

namespace SiteOps;

const USUAL_SITES = 3;

function main(array $arguments): array
{
    global $wpdb;
    $wpdb->suppress_errors();
    $open = "SELECT blog_id FROM $wpdb->blogs WHERE archived = 0 AND spam = 0 AND deleted = 0 ORDER BY last_updated DESC";
    $covered = site_facts(get_current_blog_id())['runs'];
    $sites = $left_out = [];
    $ids = $wpdb->get_col($open);
    $wpdb->last_error && fail(STEP_DATABASE, "The network's sites could not be listed: $wpdb->last_error.");
    foreach (array_diff($ids, [get_current_blog_id()]) as $id) {
        $site = site_facts((int) $id);
        $new = array_diff($site['runs'], $covered);
        if (count($sites) >= $arguments['most']) {
            $left_out += array_flip($new);
        } elseif ($site['home_url'] && ($new || count($sites) < USUAL_SITES)) {
            $sites[] = ['home_url' => $site['home_url'], 'core_url' => $site['core_url']];
            $covered = array_merge($covered, $new);
        }
    }
    return ['sites' => $sites, 'left_out' => array_keys($left_out)];
}

// Read from the table, since switching to each of thousands of sites would keep all their options in memory.
function site_facts(int $id): array
{
    global $wpdb;
    $query = "SELECT option_name, option_value FROM {$wpdb->get_blog_prefix($id)}options"
        . " WHERE option_name IN ('home', 'siteurl', 'active_plugins', 'template', 'stylesheet')";
    $options = array_column($wpdb->get_results($query, ARRAY_N) ?: [], 1, 0);
    $runs = [];
    foreach ((array) maybe_unserialize($options['active_plugins'] ?? []) as $file) {
        $runs[] = 'plugin ' . encode_name(preg_replace('~/.*|\.php$~', '', (string) $file));
    }
    foreach (array_intersect_key($options, ['template' => 1, 'stylesheet' => 1]) as $slug) {
        $runs[] = 'theme ' . encode_name($slug);
    }
    return ['home_url' => $options['home'] ?? '', 'core_url' => $options['siteurl'] ?? '', 'runs' => $runs];
}
