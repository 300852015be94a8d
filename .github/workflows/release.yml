# A tag such as v0.1.0 packs the core for every platform into a draft release. A run by hand only keeps the packages.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # The site that the cores' links lead to. For a domain of your own, set the repository's variable WEB_PLAYER.
  CONTRA_WEB_PLAYER: ${{ vars.WEB_PLAYER || format('https://{0}.github.io/{1}/', github.repository_owner, github.event.repository.name) }}

jobs:
  # Debian has ALSA for every architecture in one archive, which the cross-builds link with.
  debian:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          # On its own processor, it can be tuned.
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: linux-armv7, runner: ubuntu-24.04 }
          - { platform: win64, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v7
      - run: make dist platform=${{ matrix.platform }}
      - uses: actions/upload-artifact@v7
        with: { name: "${{ matrix.platform }}", path: dist/*, if-no-files-found: error }

  # Apple's SDK and Google's NDK come with the runners.
  vendors:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: osx-arm64, runner: macos-15 }
          - { platform: osx-x86_64, runner: macos-15 }
          - { platform: android-arm64, runner: ubuntu-24.04 }
          - { platform: android-armv7, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95 --profile minimal && rustup override set 1.95
      - run: make dist platform=${{ matrix.platform }}
      - uses: actions/upload-artifact@v7
        with: { name: "${{ matrix.platform }}", path: dist/*, if-no-files-found: error }

  release:
    if: github.ref_type == 'tag'
    needs: [debian, vendors]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: { merge-multiple: true }
      - name: Check that the tag names this version
        run: test -f "contra-${GITHUB_REF_NAME#v}-linux-x86_64.tar.gz"
      - run: sha256sum -- *contra* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
