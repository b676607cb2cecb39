# Sourced by the test scripts: where the tools and the build live.
# shellcheck shell=bash
WEIR_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/weir
WEIR_TOOLS=$WEIR_CACHE/tools
export PATH=$WEIR_TOOLS/bin:$PATH:/usr/sbin:/sbin

# The folder of cargo's debug binaries.
build_folder() {
  (cd "$(dirname "${BASH_SOURCE[0]}")/.." && cargo metadata --format-version 1 --no-deps) |
    python3 -c 'import json, sys; print(json.load(sys.stdin)["target_directory"] + "/debug")'
}
# NiFi's answers were recorded in UTC.
export TZ=UTC
