<?php
/**
 * Plugin Name: SiteOps analytics
 * Description: Adds the analytics script. SiteOps rewrites this file.
 */

add_action('wp_head', function () {
    $settings = json_decode(base64_decode('%SETTINGS%'), true);
    $here = strtolower(preg_replace('~^https?://(www\.)?~i', '', untrailingslashit(home_url())));
    $scripts = array_column($settings['scripts'], 'attributes', 'domain');
    // Under any other address this is a copy of the site, whose visits must not be counted as the original's.
    $usual = in_array($settings['home'], ['', $here], true) ? $settings['scripts'][0]['attributes'] : null;
    $attributes = $scripts[$here] ?? $usual;
    if ($attributes) {
        echo '<script';
        foreach ($attributes as $name => $value) {
            printf(' %s="%s"', esc_attr($name), esc_attr($value));
        }
        echo "></script>\n";
    }
});
