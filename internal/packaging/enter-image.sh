#!/bin/bash
# Runs an OCI archive's entry point as a container engine would: in its own root,
# read-only but for its volumes, as its user and with its environment. It mounts,
# so start it in a mount namespace of its own.
set -euo pipefail

archive=${1:?usage: $0 ARCHIVE ARGUMENT...}
shift
work=$(mktemp -d)
mount -t tmpfs tmpfs "$work"
trap 'umount --lazy "$work" && rmdir "$work"' EXIT

builder() { buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs --log-level error "$@"; }
container=$(builder from --quiet "oci-archive:$archive")
config() { builder inspect --format "{{with .OCIv1.Config}}$1{{end}}" "$container"; }
user=$(config '{{.User}}')
read -ra environment <<<"$(config '{{range .Env}}{{.}} {{end}}')"
read -ra volumes <<<"$(config '{{range $path, $_ := .Volumes}}{{$path}} {{end}}')"

root=$work/root
mkdir "$root"
mount --bind -o ro "$(builder mount "$container")" "$root"
for volume in "${volumes[@]}"; do
	mount -t tmpfs -o "$(stat -c uid=%u,gid=%g,mode=%a "$root$volume")" tmpfs "$root$volume"
done

if ! [[ $user =~ ^[1-9] ]]; then
	echo "$0: the image's user is \"$user\", which Kubernetes can't tell from root" >&2
	exit 1
fi
if ! grep -q 'BEGIN CERTIFICATE' "$root/etc/ssl/certs/ca-certificates.crt"; then
	echo "$0: the image has no CA roots" >&2
	exit 1
fi
env -i "${environment[@]}" "$(PATH=$PATH:/usr/sbin command -v chroot)" --userspec="$user" "$root" "$(config '{{index .Entrypoint 0}}')" "$@"
