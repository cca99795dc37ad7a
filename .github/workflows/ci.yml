name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  schedulers:
    name: Lint, and test on real schedulers
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: node:24-bookworm
      # The labs make mount and network namespaces, and leave orphans to be reaped.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  desktop:
    name: Test and package on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04
            display: xvfb-run -a
            app: out/Jobdeck-linux-x64/jobdeck-desktop
          - os: macos-15
            app: out/Jobdeck-darwin-arm64/Jobdeck.app/Contents/MacOS/Jobdeck
          - os: windows-2025
            app: out/Jobdeck-win32-x64/Jobdeck.exe
    defaults:
      run:
        shell: bash
    env:
      DISPLAY_WRAPPER: ${{ matrix.display }}
      IS_RELEASE: ${{ startsWith(github.ref, 'refs/tags/') }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - name: Let Electron set up its sandbox
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the packages and Electron
        id: install
        run: node build/launch.mjs exec install-electron
      - name: Test, also in real Electron
        env:
          JOBDECK_REQUIRE_ELECTRON: 1
        run: $DISPLAY_WRAPPER npm test

      - name: Load the signing certificate
        if: env.IS_RELEASE == 'true' && runner.os != 'Linux'
        env:
          CERTIFICATE: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE || runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE || '' }}
          PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE_PASSWORD || '' }}
        run: |
          [ -n "$CERTIFICATE" ] || exit 0
          file=$RUNNER_TEMP/certificate.pfx
          base64 --decode <<<"$CERTIFICATE" >"$file"
          if [ "$RUNNER_OS" = Windows ]; then
            echo "WINDOWS_CERTIFICATE_FILE=$file" >>"$GITHUB_ENV"
            exit 0
          fi
          keychain=$RUNNER_TEMP/signing.keychain-db
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -lut 7200 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$file" -f pkcs12 -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain" login.keychain-db
      - name: Build the installers
        id: dist
        # A failed test still leaves something to try, except in a release.
        if: success() || (failure() && steps.install.outcome == 'success' && env.IS_RELEASE != 'true')
        env:
          JOBDECK_HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
          APPLE_SIGNING_IDENTITY: ${{ env.IS_RELEASE == 'true' && secrets.APPLE_SIGNING_IDENTITY || '' }}
          APPLE_ID: ${{ env.IS_RELEASE == 'true' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ env.IS_RELEASE == 'true' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ env.IS_RELEASE == 'true' && secrets.APPLE_TEAM_ID || '' }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ env.IS_RELEASE == 'true' && runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
        run: npm run dist
      - name: Launch the packaged app
        id: launch
        if: ${{ !cancelled() && steps.dist.outcome == 'success' }}
        env:
          JOBDECK_TEST_APP: ${{ matrix.app }}
        run: $DISPLAY_WRAPPER npm test -- real-electron
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.launch.outcome == 'success' }}
        with:
          name: installers-${{ runner.os }}
          path: out/installers/Jobdeck-*
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ runner.os }}
          path: test-results
