#!/usr/bin/env bash
# Usage: check.sh SITE TESS. Checks the JavaScript's types and style, then plays the page that was
# built in SITE in headless Chromium, beside the native program TESS.
set -euo pipefail
site=$(realpath "$1") tess=$(realpath "$2")
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=tools/needs.sh
source ../needs.sh

need npm=npm tsc=node-typescript eslint=eslint chromium=chromium
[[ node_modules/.package-lock.json -nt package-lock.json ]] || quietly npm ci

tsc --project .
eslint --format unix ./*.js page tests
node --test-reporter=tap tests/page_test.js "$site" "$tess" "$(command -v chromium)"
