<?php
// PHP runs this first in an order's checks. It has PHPUnit and Pest write a JUnit report.
(static function (): void {
    $words = $_SERVER['argv'] ?? [''];
    $isRunner = preg_match('/^(phpunit|simple-phpunit|pest)(-[\d.]+)?(\.phar)?$/', basename($words[0]));
    if (!$isRunner || getenv('HUB_INSIDE_TESTS') || preg_grep('/^--(log-junit|version|help|list-)/', $words)) {
        return;
    }
    putenv('HUB_INSIDE_TESTS=1');
    touch(getenv('HUB_JUNIT_DIR') . '/phpunit.started');
    $report = getenv('HUB_JUNIT_DIR') . '/phpunit.' . bin2hex(random_bytes(6)) . '.xml';
    $rest = preg_grep('/^--stop-on-/', array_slice($words, 1), PREG_GREP_INVERT);
    $_SERVER['argv'] = $GLOBALS['argv'] = array_merge([$words[0], '--log-junit', $report], $rest);
    $_SERVER['argc'] = $GLOBALS['argc'] = count($_SERVER['argv']);
})();
