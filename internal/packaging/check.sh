#!/bin/bash
# Tries what a release ships, for this machine's architecture. Run it through
# make check-deploy, which installs the tools and builds the image.
set -euo pipefail

: "${VERSION:?}" "${GORELEASER:?}" "${PROMTOOL:?}" "${ACTIONLINT:?}" "${TERRAFORM_PREFIX:?}" "${IMAGE:?}"
out=$PWD/dist/check
rm -rf "$out"
mkdir -p "$out"

fail() {
	echo "$0: $*" >&2
	exit 1
}

# Takes the command that starts an installed azdrift.
try_binary() {
	local said
	said=$("$@" version)
	[[ $said == "azdrift $VERSION "* ]] || fail "version says \"$said\", not $VERSION"
	"$@" demo >"$out/demo.log" 2>&1 || fail "the demo failed: see $out/demo.log"
}

check_package() {
	sed -e "s/^\( *targets:\).*/\1 [linux_$(go env GOARCH)]/" -e 's|^dist:.*|dist: dist/check/release|' \
		.goreleaser.yaml >"$out/goreleaser.yaml"
	"$GORELEASER" release --snapshot --config "$out/goreleaser.yaml" >"$out/goreleaser.log" 2>&1 || fail "$(cat "$out/goreleaser.log")"
	(cd "$out/release" && sha256sum --check --quiet checksums.txt)
	dpkg-deb --extract "$out"/release/*.deb "$out/package"
	diff -r docs "$out/package/usr/share/doc/azdrift" || fail "the package's manual differs from docs"
	try_binary "$out/package/usr/bin/azdrift"
}

check_unit() {
	local unit=$out/azdrift.service complaints
	# verify insists that the program exists, and exits 0 on a key that it doesn't know.
	sed "s|=/usr/bin/azdrift|=$out/package/usr/bin/azdrift|" "$out/package/usr/lib/systemd/system/azdrift.service" >"$unit"
	if ! complaints=$(systemd-analyze verify --man=no "$unit" 2>&1) || [ -n "$complaints" ]; then
		fail "$complaints"
	fi
	systemd-analyze security --offline=true --threshold=20 "$unit" | tail -n 1
}

check_image() {
	local image=(unshare --mount internal/packaging/enter-image.sh "$IMAGE") said
	try_binary "${image[@]}"
	# Only a schedule that was understood gets as far as the missing source.
	said=$("${image[@]}" run --schedule 'CRON_TZ=Europe/Berlin 0 6 * * *' 2>&1) || true
	[[ $said == *"nothing to look at"* ]] || fail "the image lacks time zones: $said"
}

check_module() {
	local terraform=$TERRAFORM_PREFIX/bin/terraform module=$out/configs/container-apps
	export CHECKPOINT_DISABLE=1 TF_CLI_CONFIG_FILE=/dev/null
	"$terraform" fmt -check -diff -recursive configs/container-apps
	cp -R configs "$out"
	for dir in "$module" "$module/example"; do
		"$terraform" -chdir="$dir" init -backend=false -plugin-dir="$TERRAFORM_PREFIX/plugins" >/dev/null
		"$terraform" -chdir="$dir" validate
	done
	"$terraform" -chdir="$module" test
}

# actionlint reads workflows, and the metadata of an action that one uses by its path.
check_pipelines() {
	local repository=$out/repository shellcheck=${ACTIONLINT%/*}/shellcheck
	git init --quiet "$repository"
	mkdir -p "$repository/.github/workflows"
	cp -R configs/github-action "$repository"
	sed 's|azdrift/azdrift/configs/github-action@.*|./github-action|' configs/github-action/example.yml >"$repository/.github/workflows/example.yml"
	"$ACTIONLINT" -shellcheck "$shellcheck" "$repository/.github/workflows/example.yml"
	sed -n '/- bash: |$/,/displayName:/s/^      //p' configs/azure-pipelines/azdrift.yml >"$out/azure-pipelines.sh"
	[ -s "$out/azure-pipelines.sh" ] || fail "the Azure Pipelines template has no script"
	"$shellcheck" --shell bash configs/github-action/run.sh "$out/azure-pipelines.sh"
}

check_alerts() {
	"$PROMTOOL" check rules configs/prometheus/*.yaml
	"$PROMTOOL" test rules internal/packaging/testdata/alerts-*.yaml
}

for part in ${PARTS:-package unit image module pipelines alerts}; do
	echo "== $part"
	"check_$part"
done
