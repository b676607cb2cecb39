# What the test cluster's scripts share, outside the node and inside it.
# shellcheck shell=bash disable=SC2034,SC2154
controllers=(cpu cpuacct cpuset memory devices freezer blkio pids systemd)

fail() {
  echo "$1" >&2
  exit 1
}

await() {
  local deadline=$((SECONDS + 300))
  until "$@" >/dev/null 2>&1; do
    [ $SECONDS -lt $deadline ] || fail "gave up waiting for: $* (logs are in $state)"
    sleep 0.5
  done
}
