#!/usr/bin/env bash
# Installs Chromium, in which the tests open the report, unless it is there already.
set -euo pipefail

command -v chromium >/dev/null && exit 0
if ! command -v apt-get >/dev/null; then
    echo "The report's tests need Chromium: install it, and put it on PATH as 'chromium'." >&2
    exit 0
fi
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null
