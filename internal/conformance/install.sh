#!/bin/sh
# Installs the Terraform and azurerm provider that the conformance run is pinned to.
set -eu

terraform=1.15.5
azurerm=4.74.0

if [ $# -ne 1 ] || [ -z "$1" ]; then
	echo "usage: $0 PREFIX" >&2
	exit 1
fi
case $1 in
/*) prefix=$1 ;;
*) prefix=$PWD/$1 ;;
esac

installed() {
	set -- "$prefix/conda-meta/$1"-*.json
	[ -f "$1" ]
}

if installed "terraform-$terraform" && installed "terraform-provider-azurerm-$azurerm"; then
	exit 0
fi
if ! command -v micromamba >/dev/null; then
	echo "$0: micromamba is needed to install Terraform from conda-forge, and is not on PATH" >&2
	exit 1
fi

action=create
if [ -d "$prefix/conda-meta" ]; then
	action=install
fi
mkdir -p "$(dirname "$prefix")"
micromamba "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
	"terraform=$terraform" "terraform-provider-azurerm=$azurerm"
