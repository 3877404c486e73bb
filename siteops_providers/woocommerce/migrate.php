<?php
// Runs the steps that WooCommerce has queued, in their order, through its own queue. It queues none itself.

namespace SiteOps;

function main(array $arguments): array
{
    if (!class_exists('ActionScheduler') || !function_exists('WC')) {
        return ['done' => 0, 'left' => 0];
    }
    $store = \ActionScheduler::store();
    $wanted = ['group' => 'woocommerce-db-updates', 'status' => 'pending', 'orderby' => 'date', 'order' => 'ASC'];
    $deadline = time() + $arguments['seconds'];
    for ($done = 0; time() < $deadline; $done++) {
        // While the site's own queue is at work, one of ours could run a step out of its order.
        $is_busy = $store->query_actions(['claimed' => true] + $wanted) || $store->query_actions(['status' => 'in-progress'] + $wanted);
        $next = $store->query_actions(['per_page' => 1] + $wanted);
        if ($is_busy) {
            sleep(1);
            continue;
        }
        if (!$next) {
            break;
        }
        \ActionScheduler::runner()->process_action($next[0], 'SiteOps');
        if ($store->get_status($next[0]) === 'failed') {
            $log = \ActionScheduler::logger()->get_logs($next[0]);
            fail('migration_failed', "WooCommerce's database migration failed: " . ($log ? end($log)->get_message() : ''));
        }
    }
    return ['done' => $done, 'left' => (int) $store->query_actions($wanted, 'count')];
}
