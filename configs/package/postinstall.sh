#!/bin/sh
# The service is not enabled here, since it has nothing to watch yet.
set -e

if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
	systemctl try-restart azdrift.service || echo "azdrift did not restart: see journalctl -u azdrift" >&2
fi

# A first install is "configure" with no old version for dpkg, and 1 for rpm.
case "$1:${2-}" in
configure: | 1:)
	echo "Edit /etc/azdrift/azdrift.toml, then run: systemctl enable --now azdrift"
	;;
esac
