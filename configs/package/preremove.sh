#!/bin/sh
set -e

# An upgrade runs this too. A removal is "remove" for dpkg, and 0 for rpm.
case $1 in
remove | 0)
	if [ -d /run/systemd/system ]; then
		systemctl disable --now azdrift.service || true
	fi
	;;
esac
