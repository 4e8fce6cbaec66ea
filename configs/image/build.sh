#!/bin/sh
# Builds the image as an OCI archive, with no container engine and no registry.
set -eu

if [ $# -ne 4 ]; then
	echo "usage: $0 VERSION ARCH CA_BUNDLE ARCHIVE" >&2
	exit 1
fi
version=$1 arch=$2 roots=$3 archive=$4
if ! command -v buildah >/dev/null; then
	echo "$0: buildah is needed to build the image, and is not on PATH" >&2
	exit 1
fi

work=$(mktemp -d)
builder() { buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs --log-level error "$@"; }
# Without root, only buildah can remove the files that it stores under other user ids.
trap 'builder rmi --all --force >/dev/null; rm -rf "$work"' EXIT
umask 022
root=$work/context/root
mkdir -p "$root/usr/bin" "$root/etc/ssl/certs" "$root/etc/azdrift" "$root/var/cache" "$work/context/cache" "$(dirname "$archive")"

CGO_ENABLED=0 GOOS=linux GOARCH=$arch go build -trimpath -o "$root/usr/bin/azdrift" \
	-ldflags "-s -w -X github.com/azdrift/azdrift/internal/cli.releaseVersion=$version" ./cmd/azdrift
install -m 644 "$roots" "$root/etc/ssl/certs/ca-certificates.crt"
echo 'azdrift:x:65532:65532::/nonexistent:/sbin/nologin' >"$root/etc/passwd"
echo 'azdrift:x:65532:' >"$root/etc/group"

builder build --quiet --isolation chroot --platform "linux/$arch" --build-arg "VERSION=$version" \
	--timestamp "$(git log -1 --format=%ct)" --file "$(dirname "$0")/Containerfile" --tag azdrift "$work/context"
rm -f "$archive"
builder push --quiet azdrift "oci-archive:$archive"
echo "$archive"
