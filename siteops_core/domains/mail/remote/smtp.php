<?php
/*
Plugin Name: SiteOps mail
Description: Sends the site's mail through the SMTP server of its sending domain.
*/

defined('ABSPATH') || exit;

(function () {
    $smtp = json_decode(base64_decode('%SETTINGS%'), true);
    $reply_to = null;

    // Receivers refuse mail whose sender is not of the domain that signed it, such as a contact form's visitor.
    add_filter('wp_mail_from', function ($address) use ($smtp, &$reply_to) {
        $is_own = preg_match('/[@.]' . preg_quote($smtp['domain'], '/') . '$/i', (string) $address);
        $is_default = strpos((string) $address, 'wordpress@') === 0;
        $reply_to = $is_own || $is_default ? null : $address;
        return $is_own ? $address : "noreply@{$smtp['sending_name']}";
    }, PHP_INT_MAX);

    add_filter('wp_mail_from_name', function ($name) use ($smtp) {
        return $name === 'WordPress' ? $smtp['from_name'] : $name;
    }, PHP_INT_MAX);

    add_action('phpmailer_init', function ($mailer) use ($smtp, &$reply_to) {
        $mailer->isSMTP();
        $mailer->Host = $smtp['host'];
        $mailer->Port = $smtp['port'];
        $mailer->SMTPSecure = ['starttls' => 'tls', 'tls' => 'ssl', 'none' => ''][$smtp['security']];
        $mailer->SMTPAuth = true;
        $mailer->Username = $smtp['login'];
        $mailer->Password = $smtp['password'];
        // The default of five minutes would hang a checkout where the host blocks the port.
        $mailer->Timeout = 15;
        if ($reply_to && !$mailer->getReplyToAddresses() && $mailer::validateAddress($reply_to)) {
            $mailer->addReplyTo($reply_to);
        }
    }, PHP_INT_MAX);
})();
