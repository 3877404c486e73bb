<?php
// Hashes of the rows that people would miss. That is every row of every table, but for caches, sessions, logs and queues.

namespace SiteOps;

// By a table's name without the prefix.
const PASSING_TABLES = '/(^|_)caches?(_|$)|(^|_)(sessions?|logs?|queues?|transients?|locks?)(_?meta)?$|^(\d+_)?('
    . 'actionscheduler_\w+|wf(hits|logins|livetraffichuman|status|crawlers|filemods|knownfilelist|blockediplog|config|issues|notifications|hoover|reversecache|trafficrates|locs|waffailures|snipcache)'
    . '|wc_(rate_limits|reserved_stock|admin_notes|admin_note_actions)|yoast_(indexable\w*|seo_links)|redirection_404|simple_history\w*)$/i';
const PASSING_NAMES = '(^|[_.-])(transient|cache|cached|sessions?|logs?|queue|lock|cron|heartbeat)([_.-]|$)|last_?(check|run|active|seen|activity|login)';
// For WordPress's own tables: the column that names a row, and the names that WordPress and plugins write by themselves.
const PASSING_ROWS = [
    'options' => ['option_name', PASSING_NAMES . '|^(siteops_|action_scheduler_|schema-ActionScheduler|auto_core_update_|_wp_suggested_policy)|_batch_[0-9a-f]+$'
        . '|^(woocommerce_(admin_scheduler_|admin_notices$|admin_last_orders_milestone$|marketplace_suggestions$)|wc_remote_inbox_notifications_|_elementor_.*_css(_meta)?$)'
        . '|^(rewrite_rules|recently_activated|recently_edited|recovery_keys|recovery_mode_email_last_sent|can_compress_scripts|https_detection_errors|user_count|fresh_site|db_upgraded|finished_updating_comment_type|akismet_spam_count|category_children)$'],
    'sitemeta' => ['meta_key', PASSING_NAMES . '|^(user_count|blog_count|recently_activated|can_compress_scripts)$'],
    'usermeta' => ['meta_key', '^(session_tokens|community-events-location|_woocommerce_persistent_cart_.*|_woocommerce_tracks_anon_id|_woocommerce_load_saved_cart_after_login)$|last[_-]?(active|seen|activity|login)$|(user-settings(-time)?|dashboard_quick_press_last_post_id|persisted_preferences)$'],
    'postmeta' => ['meta_key', '^(_edit_lock|_edit_last|_pingme|_encloseme|_oembed_.*|_elementor_(css|page_assets))$|_cache$'],
    'commentmeta' => ['meta_key', '^akismet_'],
];
// As WordPress stores them at the first visit.
const BLANK_OPTIONS = '\'a:1:{s:18:"custom_css_post_id";i:-1;}\', \'a:1:{s:12:"_multiwidget";i:1;}\'';
const ORDER_TYPES = "'shop_order', 'shop_order_refund', 'shop_subscription', 'edd_payment'";
const REAL_POSTS = "post_status <> 'auto-draft' AND post_type NOT IN ('revision', 'oembed_cache', 'scheduled-action', 'customize_changeset')"
    . " AND NOT (post_type IN ('wp_navigation', 'wp_global_styles') AND post_modified = post_date)";
const REAL_COMMENTS = "comment_approved <> 'spam' AND comment_type <> 'action_log'";

// A query for `digest`, in hexadecimal: a byte that is 1 for an order, 7 for the row's key and 8 for its values.
// $name is the table's own, and $table the one that it has now. Null if none of its rows count.
function digest_query(string $name, string $table): ?string
{
    $name = substr($name, strlen(table_prefix()));
    if (preg_match(PASSING_TABLES, $name)) {
        return null;
    }
    $base = preg_replace('/^\d+_/', '', $name);
    $columns = rows('SHOW COLUMNS FROM ' . quoted($table), "read the columns of $name");
    $values = array_column($columns, 'Field');
    $keys = array_column(array_filter($columns, fn ($column) => $column['Key'] === 'PRI'), 'Field') ?: $values;
    if ($base === 'options') {
        [$keys, $values] = [['option_name'], ['option_value']];
    }
    $condition = ['posts' => REAL_POSTS, 'comments' => REAL_COMMENTS][$base] ?? 'TRUE';
    if ([$column, $pattern] = PASSING_ROWS[$base] ?? null) {
        $condition = "COALESCE($column, '') NOT REGEXP '$pattern'";
    }
    if ($base === 'posts') {
        $values = array_diff($values, ['guid', 'comment_count']);
    } elseif ($base === 'options') {
        $condition .= ' AND option_value NOT IN (' . BLANK_OPTIONS . ')';
    }
    $is_order = $base === 'posts' ? 'post_type IN (' . ORDER_TYPES . ')' : (preg_match('/^(wc|edd)_orders$/', $base) ? 'TRUE' : 'FALSE');
    $digest = "CONCAT(IF($is_order, '01', '00'), LEFT(" . hash_of($keys) . ', 14), LEFT(' . hash_of([...$keys, ...$values]) . ', 16))';
    return "SELECT $digest AS digest FROM " . quoted($table) . " WHERE $condition";
}

function hash_of(array $columns): string
{
    $hashes = array_map(fn ($column) => 'COALESCE(SHA2(CAST(' . quoted($column) . " AS BINARY), 256), '-')", $columns);
    return 'SHA2(CONCAT(' . implode(', ', $hashes) . '), 256)';
}

// The number of rows, and the sum of their last seven bytes. `digests.py` works out the same.
function fingerprint(string $name, string $table): string
{
    $sum = "CONCAT(COUNT(*), ':', COALESCE(SUM(CAST(CONV(RIGHT(digest, 14), 16, 10) AS UNSIGNED)), 0))";
    $digests = digest_query($name, $table);
    return $digests ? rows("SELECT $sum AS total FROM ($digests) AS digests", "compare $name")[0]['total'] : '0:0';
}

// Of all its rows, whether they count or not.
function checksum(string $table): ?string
{
    return rows('CHECKSUM TABLE ' . quoted($table), "compare $table")[0]['Checksum'];
}
