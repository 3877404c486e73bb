<?php
// What people add to a site: posts, comments, users and orders. Whatever WordPress makes by itself does not count.

namespace SiteOps;

const ORDER_TYPES = "'shop_order', 'shop_order_refund', 'shop_subscription', 'edd_payment'";
const MACHINE_TYPES = "'revision', 'oembed_cache', 'scheduled-action', 'customize_changeset', 'shop_order_placehold'";
const FROM_INSTALLING = "(ID <= 3 OR post_type IN ('wp_navigation', 'wp_global_styles')) AND post_modified = post_date";
// Table, kind, condition, then the columns: id, time made, time changed, and one that tells two rows of a second apart.
const CONTENT = [
    ['posts', 'post', 'post_type NOT IN (' . ORDER_TYPES . ', ' . MACHINE_TYPES . ") AND post_status <> 'auto-draft' AND NOT (" . FROM_INSTALLING . ')', 'ID', 'post_date_gmt', 'post_modified_gmt', 'post_title'],
    ['comments', 'comment', "comment_ID > 1 AND comment_approved <> 'spam'", 'comment_ID', 'comment_date_gmt', 'comment_date_gmt', 'comment_author'],
    ['users', 'user', 'ID > 1', 'ID', 'user_registered', 'user_registered', 'user_login'],
    ['posts', 'order', 'post_type IN (' . ORDER_TYPES . ')', 'ID', 'post_date_gmt', 'post_modified_gmt', 'post_password'],
    ['wc_orders', 'order', 'TRUE', 'id', 'date_created_gmt', 'date_updated_gmt', 'billing_email'],
    ['edd_orders', 'order', 'TRUE', 'id', 'date_created', 'date_modified', 'email'],
];

// For each site of a network too. `rows` is a query for id, made, changed and label.
function content_sources(array $tables): array
{
    $sources = [];
    foreach ($tables as $name => $table) {
        foreach (CONTENT as [$base, $kind, $condition, $id, $made, $changed, $label]) {
            if (preg_match("/^(\d+_)?$base$/", (string) $name)) {
                // A scheduled post claims to have been changed on the day that it is due.
                $past = "IF($changed <= UTC_TIMESTAMP() + INTERVAL 1 HOUR, CAST($changed AS CHAR), '')";
                $columns = "$id AS id, COALESCE(CAST($made AS CHAR), '') AS made, $past AS changed, CRC32(COALESCE($label, '')) AS label";
                $sources["$kind:$name"] = ['last_id' => "SELECT MAX($id) AS id FROM $table", 'rows' => "SELECT $columns FROM $table WHERE $condition", 'id' => $id];
            }
        }
    }
    return $sources;
}
