#!/bin/sh
# Writes each shell's completions into a directory.
set -eu

out=${1:?usage: $0 DIR}
mkdir -p "$out"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

go build -trimpath -o "$work/azdrift" ./cmd/azdrift
"$work/azdrift" completion bash >"$out/azdrift.bash"
"$work/azdrift" completion zsh >"$out/_azdrift"
"$work/azdrift" completion fish >"$out/azdrift.fish"
"$work/azdrift" completion powershell >"$out/azdrift.ps1"
