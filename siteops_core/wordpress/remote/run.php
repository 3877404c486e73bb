<?php
// The end of every program. WordPress has to be loaded here, at global scope.

namespace SiteOps;

start();
if (Run::$request['boot'] !== 'none') {
    prepare_boot();
    require folders()->core . '/wp-load.php';
    finish_boot();
}
Run::$step = STEP_PHP;
reply(['result' => main(Run::$request['arguments'])]);
