<?php
// The request that came with the program, and the one reply that goes back between its markers.

namespace SiteOps;

const STEP_PHP = 'PHP';
const STEP_WORDPRESS = 'WordPress';
const STEP_DATABASE = 'database';

final class Run
{
    public static array $request = [];
    public static string $step = STEP_PHP;
    public static bool $replied = false;
    // The server's own setting, from before it was raised for this run.
    public static string $memory_limit = '';
}

function start(): void
{
    Run::$request = json_decode(base64_decode(REQUEST), true);
    Run::$memory_limit = (string) ini_get('memory_limit');
    if (Run::$memory_limit !== '-1' && function_exists('ini_set') && !preg_match('/G|\d{4}M/i', Run::$memory_limit)) {
        ini_set('memory_limit', '1000M');
    }
    register_shutdown_function(__NAMESPACE__ . '\report_early_end');
    ob_start(fn () => '', 8192);
}

function reply(array $reply): void
{
    $flags = JSON_INVALID_UTF8_SUBSTITUTE | JSON_PARTIAL_OUTPUT_ON_ERROR | JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE;
    $marker = Run::$request['marker'];
    // Not echo: a plugin's output buffer could rewrite or swallow it.
    file_put_contents('php://stdout', "<$marker>" . json_encode($reply, $flags) . "</$marker>");
    Run::$replied = true;
}

// End the run. One of the STEP_ constants raises StepFailed on the worker, and any other code ScriptFailed.
function fail(string $code, string $reason): void
{
    if (!Run::$replied) {
        reply(['failed' => $code, 'reason' => $reason]);
    }
    exit(1);
}

// The exit status proves nothing: WordPress exits with 0 from most of its dead ends.
function report_early_end(): void
{
    if (Run::$replied) {
        return;
    }
    blame_missing_mysqli();
    $error = error_get_last();
    if ($error && $error['type'] & (E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR)) {
        // A syntax error quotes the source, and in wp-config.php that may be a password.
        $cause = $error['type'] === E_PARSE ? 'Syntax error' : preg_replace('/( in \S+:\d+)?\n.*/s', '', $error['message']);
        fail(Run::$step, "$cause in {$error['file']} on line {$error['line']}.");
    }
    fail_with_cause('The site ended the run before there was a result.');
}
