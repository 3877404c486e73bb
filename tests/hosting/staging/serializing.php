<?php
// For each line of input, build two values. Print the first after the replacement, and the second as it is.

error_reporting(E_ALL & ~E_DEPRECATED);
require $argv[1];

class Guarded
{
    protected $shown;
    private $hidden;

    public function __construct(array $items)
    {
        [$this->shown, $this->hidden] = [array_pop($items), $items];
    }

    public function __wakeup()
    {
        exit('An object was made.');
    }
}

class Custom implements Serializable
{
    public $items;

    public function serialize()
    {
        return 'v1;' . serialize($this->items);
    }

    public function unserialize($data)
    {
        exit('An object was made.');
    }
}

function build(array $recipe)
{
    [$kind, $content] = $recipe;
    if (!is_array($content)) {
        return $kind === 'text' ? base64_decode($content) : $content;
    }
    $items = array_map('build', $content);
    $named = array_combine(array_map(fn ($index) => "k\"é$index", array_keys($items)), $items);
    $custom = new Custom();
    $custom->items = $items;
    $object = (object) $named;
    return match ($kind) {
        'list' => $items,
        'map' => $named,
        'object' => $object,
        'private' => new Guarded($items),
        'custom' => $custom,
        'shared' => [$object, $object, &$items, &$items],
        'serialized' => serialize($items),
        'json' => json_encode($items, JSON_THROW_ON_ERROR),
    };
}

while ($line = fgets(STDIN)) {
    [$before, $after, $addresses, $folders] = json_decode($line, true);
    $replaced = (new SiteOps\Replacer($addresses, $folders))->replace(build($before));
    echo json_encode([base64_encode($replaced), base64_encode(build($after))]), "\n";
}
