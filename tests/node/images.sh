# Container images assembled from this machine's files. Each function writes an image archive to standard output.
# shellcheck shell=bash

# pack NAME USER ENTRYPOINT FILL [ARGUMENT...]: FILL lays out the image's files in the current folder.
pack() (
  local image=$1 user=$2 entrypoint=$3 work
  shift 3
  work=$(mktemp -d)
  trap 'rm -r "$work"' EXIT
  mkdir -m 755 "$work/root"
  cd "$work/root" || exit
  umask 022
  "$@"
  cd .. || exit
  tar -C root --sort=name --mtime=@0 -cf layer.tar .
  cat >config.json <<JSON
{"architecture": "$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')", "os": "linux",
 "config": {"Env": ["PATH=/usr/local/bin:/usr/bin:/bin"], "User": "$user", "Entrypoint": $entrypoint},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(openssl dgst -sha256 -r layer.tar | cut -d' ' -f1)"]}}
JSON
  echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"$image\"], \"Layers\": [\"layer.tar\"]}]" >manifest.json
  tar -c config.json manifest.json layer.tar
)

# add_program FILE FOLDER: the program and the libraries that it loads.
add_program() {
  local library
  install -D -t "$2" "$1"
  for library in $(ldd "$1" 2>/dev/null | grep -o '/[^ ]*' || true); do install -D "$library" ".$library"; done
}

# Busybox stands in for the shell and utilities of the Dockerfile's Debian base.
fill_weir() {
  local applet
  add_program "$1/weir" usr/local/bin
  add_program "$1/weir-operator" usr/local/bin
  add_program /bin/busybox bin
  for applet in $(/bin/busybox --list); do [ -e "bin/$applet" ] || ln -s busybox "bin/$applet"; done
  install -D -m 644 {/,}etc/ssl/certs/ca-certificates.crt
  printf 'root:x:0:0::/root:/bin/sh\nweir:x:65532:65532::/nonexistent:/bin/false\n' >etc/passwd
  mkdir -m 1777 tmp
}

weir_image() { pack "$1" 65532:65532 '["/usr/local/bin/weir"]' fill_weir "$(realpath "$2")"; }
nats_image() { pack "$1" 0 '["/nats-server"]' add_program "$(command -v nats-server)" .; }
pause_image() { pack "$1" 65535 '["/bin/busybox", "sleep", "infinity"]' add_program /bin/busybox bin; }
