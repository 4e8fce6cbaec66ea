version: 2
project_name: azdrift
dist: dist/release

env:
  - CGO_ENABLED=0

before:
  hooks:
    - configs/package/completions.sh dist/completions

snapshot:
  version_template: '{{ trimprefix (envOrDefault "VERSION" "v0.0.0-dev") "v" }}'

builds:
  - main: ./cmd/azdrift
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/azdrift/azdrift/internal/cli.releaseVersion=v{{ .Version }}"]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - docs/*
      - configs/azdrift.toml
      - configs/azure-pipelines/*
      - configs/kubernetes/cronjob.yaml
      - configs/prometheus/*.yaml
      - configs/roles/*.json
      - configs/systemd/*
      # By suffix, since applying the example leaves a state with secrets beside it.
      - configs/container-apps/**.tf
      - configs/container-apps/settings.tftpl
      - src: dist/completions/*
        dst: completions
        strip_parent: true

nfpms:
  - formats: [deb, rpm]
    maintainer: azdrift project
    homepage: https://github.com/azdrift/azdrift
    description: Keeps Terraform from destroying stateful Azure resources
    section: admin
    dependencies: [ca-certificates]
    rpm:
      buildhost: localhost
    contents:
      - src: configs/systemd/azdrift.service
        dst: /usr/lib/systemd/system/azdrift.service
        file_info: {mode: 0644}
      - dst: /etc/azdrift
        type: dir
        file_info: {mode: 0755}
      # The service's user is made at each start, so it reads this as "others".
      - src: configs/systemd/azdrift.toml
        dst: /etc/azdrift/azdrift.toml
        type: config|noreplace
        file_info: {mode: 0644}
      - src: configs/systemd/azdrift.env
        dst: /etc/azdrift/azdrift.env
        type: config|noreplace
        file_info: {mode: 0600}
      - src: configs/roles/*.json
        dst: /usr/share/azdrift/roles/
      - src: configs/prometheus/daemon.yaml
        dst: /usr/share/azdrift/prometheus/daemon.yaml
      # A glob of all of docs would flatten it, and break the links between pages.
      - src: docs/*.{md,png}
        dst: /usr/share/doc/azdrift/
      - src: docs/development/*.md
        dst: /usr/share/doc/azdrift/development/
      - src: dist/completions/azdrift.bash
        dst: /usr/share/bash-completion/completions/azdrift
      - src: dist/completions/azdrift.fish
        dst: /usr/share/fish/vendor_completions.d/azdrift.fish
      - src: dist/completions/_azdrift
        dst: /usr/share/zsh/vendor-completions/_azdrift
        packager: deb
      - src: dist/completions/_azdrift
        dst: /usr/share/zsh/site-functions/_azdrift
        packager: rpm
    scripts:
      postinstall: configs/package/postinstall.sh
      preremove: configs/package/preremove.sh
      postremove: configs/package/postremove.sh

checksum:
  name_template: checksums.txt

changelog:
  disable: true
