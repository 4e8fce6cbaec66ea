#!/bin/sh
# The ledger stays even on a purge: it can be the only record of a pending replace.
set -e

if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || true
fi
