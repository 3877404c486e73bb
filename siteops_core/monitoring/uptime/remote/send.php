<?php
// Send one mail as the site sends any other, with its plugins loaded.

namespace SiteOps;

function main(array $arguments): bool
{
    $reason = 'WordPress gave no reason.';
    add_action('wp_mail_failed', function ($error) use (&$reason) {
        $reason = $error->get_error_message();
    });
    if (!wp_mail($arguments['to'], $arguments['subject'], $arguments['text'])) {
        fail('mail_failed', $reason);
    }
    return true;
}
