<?php
// Replace addresses in the styles, scripts and pages that plugins generate, and list the other files that hold one.

namespace SiteOps;

const GENERATED = '/\.(css|js|json|html?|svg|xml|map)$/i';
const SEARCHED = '/\.(css|js|json|html?|svg|xml|map|php|txt|ini|conf|env|htaccess|scss|less|yml|webmanifest)$/i';
const LARGEST = 20000000;

final class FileRewriter
{
    public int $changed = 0;
    public array $left = [];
    private Replacer $replacer;
    private array $arguments;
    private array $layout;
    private array $seen = [];

    public function __construct(array $arguments)
    {
        $this->arguments = $arguments;
        $this->replacer = new Replacer($arguments['addresses']);
        $this->layout = array_map(fn ($path) => decode_name((string) $path), $arguments['layout']);
    }

    public function run(): void
    {
        ['root' => $root, 'content' => $content] = $this->layout;
        foreach (['uploads' => null, 'plugins' => 'it is code', 'mu_plugins' => 'it is code', 'themes' => 'it is code'] as $name => $spare) {
            $this->walk($this->layout[$name], $spare);
        }
        $this->seen[realpath("$content/cache")] = true;
        $this->walk($content, null);
        foreach (array_unique([$this->layout['config_file'], ...array_map(fn ($name) => "$root/$name", @scandir($root) ?: [])]) as $file) {
            $this->visit($file, 'it belongs to the server or its settings');
        }
    }

    // What lies behind a copy's link may well be the source's own.
    private function walk(string $folder, ?string $spare): void
    {
        if (!($real = realpath($folder)) || isset($this->seen[$real]) || is_file("$folder/wp-includes/version.php")) {
            return;
        }
        $this->seen[$real] = true;
        $is_shared = is_link($folder) && ($this->arguments['is_copy'] || $folder !== $this->layout['uploads']);
        $spare ??= $is_shared ? 'it lies behind a link' : null;
        $spare ??= in_array(encode_name($folder), $this->arguments['unsaved'], true) ? 'no backup holds it' : null;
        foreach (preg_grep('/^(\.\.?$|\.siteops-|siteops-.*\.php$)/', @scandir($folder) ?: [], PREG_GREP_INVERT) as $name) {
            is_dir("$folder/$name") ? $this->walk("$folder/$name", $spare) : $this->visit("$folder/$name", $spare);
        }
    }

    private function visit(string $file, ?string $spare): void
    {
        if (!preg_match(SEARCHED, $file) || !is_file($file)) {
            return;
        }
        $old = filesize($file) > LARGEST ? false : @file_get_contents($file);
        if ($old === false) {
            $this->leave($file, 'it may, as it is too large or closed to be searched');
        } elseif (array_filter($this->replacer->needles(), fn ($needle) => stripos($old, $needle) !== false)) {
            $new = $this->replacer->replace($old);
            $spare ??= is_link($file) || is_opaque($old) || !preg_match(GENERATED, $file) || in_array(encode_name($file), $this->arguments['unsaved'], true) ? 'it is no generated file' : null;
            if ($new !== $old && ($spare || !replace_file($file, $new))) {
                $this->leave($file, $spare ?? 'it cannot be written');
                return;
            }
            $this->changed += (int) ($new !== $old);
            names_old_host($new, $this->arguments['addresses']) && $this->leave($file, 'it is not written as the address of this site');
        }
    }

    private function leave(string $file, string $reason): void
    {
        $root = $this->layout['root'] . '/';
        if (count($this->left) < 10000) {
            $this->left[] = encode_name(starts_with($file, $root) ? substr($file, strlen($root)) : $file) . ": $reason";
        }
    }
}

function main(array $arguments): array
{
    $rewriter = new FileRewriter($arguments);
    $rewriter->run();
    return ['changed' => $rewriter->changed, 'left' => $rewriter->left];
}
