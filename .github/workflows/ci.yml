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
          - os: macos-15
          - os: windows-2025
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
      - name: Keep Ubuntu's restriction on the sandbox switched on
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=1
      - name: Run npm start in the fresh clone
        id: install
        run: $DISPLAY_WRAPPER bash .github/first-start.sh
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
      - name: Set up Azure's signing service
        if: env.IS_RELEASE == 'true' && runner.os == 'Windows' && vars.AZURE_SIGNING_METADATA != ''
        env:
          METADATA: ${{ vars.AZURE_SIGNING_METADATA }}
        run: |
          folder=$(cygpath -m "$RUNNER_TEMP")
          nuget install Microsoft.Trusted.Signing.Client -ExcludeVersion -OutputDirectory "$folder"
          printf '%s' "$METADATA" >"$folder/signing.json"
          library=$folder/Microsoft.Trusted.Signing.Client/bin/x64/Azure.CodeSigning.Dlib.dll
          signtool=$(printf '%s\n' 'C:/Program Files (x86)/Windows Kits/10/bin/'10.*/x64/signtool.exe | tail -n 1)
          {
            echo "WINDOWS_SIGNTOOL_PATH=$signtool"
            echo "WINDOWS_SIGN_WITH_PARAMS=/tr http://timestamp.acs.microsoft.com /dlib $library /dmdf $folder/signing.json"
            # Git's bash would otherwise take those parameters for a path, and rewrite them.
            echo "MSYS2_ENV_CONV_EXCL=WINDOWS_SIGN_WITH_PARAMS"
          } >>"$GITHUB_ENV"
      - name: Build the installers
        id: dist
        # A failed test still leaves something to try, except in a release.
        if: success() || (failure() && steps.install.outcome == 'success' && env.IS_RELEASE != 'true')
        env:
          JOBDECK_HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
          JOBDECK_UPDATE_FEED: ${{ github.api_url }}/repos/${{ github.repository }}/releases/latest
          APPLE_SIGNING_IDENTITY: ${{ env.IS_RELEASE == 'true' && secrets.APPLE_SIGNING_IDENTITY || '' }}
          APPLE_ID: ${{ env.IS_RELEASE == 'true' && secrets.APPLE_ID || '' }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ env.IS_RELEASE == 'true' && secrets.APPLE_APP_SPECIFIC_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ env.IS_RELEASE == 'true' && secrets.APPLE_TEAM_ID || '' }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ env.IS_RELEASE == 'true' && runner.os == 'Windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
          AZURE_TENANT_ID: ${{ env.IS_RELEASE == 'true' && runner.os == 'Windows' && secrets.AZURE_TENANT_ID || '' }}
          AZURE_CLIENT_ID: ${{ env.IS_RELEASE == 'true' && runner.os == 'Windows' && secrets.AZURE_CLIENT_ID || '' }}
          AZURE_CLIENT_SECRET: ${{ env.IS_RELEASE == 'true' && runner.os == 'Windows' && secrets.AZURE_CLIENT_SECRET || '' }}
        run: npm run dist
      - name: Install each installer and launch it
        id: launch
        if: ${{ !cancelled() && steps.dist.outcome == 'success' }}
        run: $DISPLAY_WRAPPER bash .github/try-installers.sh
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
