#!/usr/bin/env bash
# Installs each installer in out/installers as a user would, and runs the example job in the installed app.
set -euo pipefail

launch() {
  JOBDECK_TEST_APP=$1 npm test -- real-electron
}

case $RUNNER_OS in
  Linux)
    # The AppImage goes first, so that nothing that the deb installs can help it.
    chmod +x out/installers/Jobdeck-*.AppImage
    launch out/installers/Jobdeck-*.AppImage
    sudo apt-get update
    sudo apt-get install --yes ./out/installers/Jobdeck-*.deb
    launch "$(command -v jobdeck-desktop)"
    ;;
  macOS)
    # The image for Intel runs under Rosetta.
    arch -x86_64 true || sudo softwareupdate --install-rosetta --agree-to-license
    for image in out/installers/Jobdeck-*.dmg; do
      volume=$(mktemp -d)
      hdiutil attach -nobrowse -readonly -mountpoint "$volume" "$image"
      rm -rf /Applications/Jobdeck.app
      ditto "$volume/Jobdeck.app" /Applications/Jobdeck.app
      hdiutil detach "$volume"
      codesign --verify --deep --strict /Applications/Jobdeck.app
      launch /Applications/Jobdeck.app/Contents/MacOS/Jobdeck
    done
    ;;
  Windows)
    installers=(out/installers/Jobdeck-*.exe)
    # Git's bash passes //S on as /S, which asks for a silent install.
    "${installers[0]}" //S
    launch "$LOCALAPPDATA/Programs/jobdeck/Jobdeck.exe"
    ;;
esac
