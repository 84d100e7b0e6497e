# Builds and checks every download on its own system. A tag such as v1.2.3 also drafts a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    container: debian:12 # The bundle needs a glibc about as new as the one that it is built on.
    timeout-minutes: 60
    steps:
      - run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git libpython3.11 make python3-venv
      - uses: actions/checkout@v5
      - run: make deb
      - run: .venv/bin/python packaging/build.py verify
      - uses: actions/upload-artifact@v5
        with:
          name: download-linux
          path: dist/
          if-no-files-found: error

  linux-installed:
    needs: linux
    runs-on: ubuntu-latest
    strategy:
      matrix:
        system: ["debian:12", "debian:13", "ubuntu:22.04", "ubuntu:24.04"]
    container: ${{ matrix.system }}
    timeout-minutes: 30
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: download-linux
      - run: |
          apt-get update
          apt-get install -y --no-install-recommends ./*.deb xauth xvfb
          xvfb-run selshift-gui --self-test self-test
          apt-get purge -y selshift
          test ! -e /opt/selshift

  desktop:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-latest, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      SIGN_WINDOWS: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
      SIGN_MACOS: ${{ secrets.MACOS_CERTIFICATE != '' }}
      NOTARISE: ${{ secrets.MACOS_NOTARY_KEY != '' }}
      PYTHONIOENCODING: utf-8
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -r requirements.lock -e .

      - name: Find NSIS and signtool
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          choco install nsis --no-progress -y
          $programs = ${env:ProgramFiles(x86)}
          $signtool = Get-Item "$programs\Windows Kits\10\bin\*\x64\signtool.exe" | Select-Object -Last 1
          "$programs\NSIS", $signtool.DirectoryName >> $env:GITHUB_PATH

      - name: Import the Windows certificate
        if: runner.os == 'Windows' && env.SIGN_WINDOWS == 'true'
        shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $file = "$env:RUNNER_TEMP\certificate.pfx"
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $found = Import-PfxCertificate $file -CertStoreLocation Cert:\CurrentUser\My -Password $password
          Remove-Item $file
          "WINDOWS_CERTIFICATE_THUMBPRINT=$(($found | Where-Object HasPrivateKey).Thumbprint)" >> $env:GITHUB_ENV

      - name: Import the Apple certificate
        if: runner.os == 'macOS' && env.SIGN_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          cd "$RUNNER_TEMP"
          keychain=$PWD/signing.keychain-db
          lock=$(uuidgen)
          security create-keychain -p "$lock" "$keychain"
          security set-keychain-settings -t 7200 "$keychain"
          security unlock-keychain -p "$lock" "$keychain"
          security list-keychains -d user -s "$keychain"
          base64 --decode <<< "$CERTIFICATE" > certificate.p12
          security import certificate.p12 -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          rm certificate.p12
          security set-key-partition-list -S apple-tool:,apple: -k "$lock" "$keychain" > /dev/null
          identity=$(security find-identity -v -p codesigning "$keychain" | awk 'NR == 1 { print $2 }')
          echo "MACOS_SIGNING_IDENTITY=$identity" >> "$GITHUB_ENV"

      - name: Prepare to notarise
        if: runner.os == 'macOS' && env.SIGN_MACOS == 'true' && env.NOTARISE == 'true'
        env:
          KEY: ${{ secrets.MACOS_NOTARY_KEY }}
          KEY_ID: ${{ secrets.MACOS_NOTARY_KEY_ID }}
          ISSUER: ${{ secrets.MACOS_NOTARY_ISSUER }}
        run: |
          cd "$RUNNER_TEMP"
          echo "$KEY" > notary.p8
          xcrun notarytool store-credentials selshift --key notary.p8 --key-id "$KEY_ID" \
            --issuer "$ISSUER" --keychain signing.keychain-db
          rm notary.p8
          echo "MACOS_NOTARY_KEYCHAIN=$PWD/signing.keychain-db" >> "$GITHUB_ENV"

      - run: python packaging/build.py freeze pack verify
        env:
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL || 'http://timestamp.digicert.com' }}
      - uses: actions/upload-artifact@v5
        with:
          name: download-${{ matrix.runner }}
          path: dist/
          if-no-files-found: error
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: self-test-${{ matrix.runner }}
          path: build/*/self-test/

  publish:
    needs: [linux-installed, desktop]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          pattern: download-*
          merge-multiple: true
      - run: sha256sum SelShift-* | tee SHA256SUMS
      - uses: actions/upload-artifact@v5
        with:
          name: checksums
          path: SHA256SUMS
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          version=${GITHUB_REF_NAME#v} # The pattern finds nothing if the tag is not the version.
          gh release create "$GITHUB_REF_NAME" --draft --title "SelShift $version" --generate-notes \
            "SelShift-$version"-* SHA256SUMS
