// Why no window opened, and what the user can do about it.
import { dirname, join } from 'node:path';
import { quote } from '../../shared/format/shell.ts';

const QUOTED_LINES = 15;

export class NoWindow extends Error {
  /** `output` is what the failing program printed. Its end is quoted, as that is where a fatal error stands. */
  constructor(cause: string, output: string, remedy: string) {
    const lines = output.split(/\r?\n/).filter((line) => line.trim() !== '');
    super([cause, ...lines.slice(-QUOTED_LINES).map((line) => `  > ${line.trim()}`), remedy].join('\n'));
  }
}

export function downloadRemedy(output: string, env: NodeJS.ProcessEnv): string {
  const mirror =
    'Where github.com cannot be reached, set ELECTRON_MIRROR to a mirror of Electron’s releases.';
  if (/certificate/i.test(output))
    return 'If your network inspects HTTPS, set NODE_EXTRA_CA_CERTS to the file of its certificate authority.';
  if (/checksum/i.test(output))
    return `What arrived is not Electron’s file. If your network has a sign-in page, sign in and try again.\n${mirror}`;
  if (/ENOSPC|EDQUOT|EACCES|EROFS/.test(output))
    return 'Make room for that file, or set TMPDIR and electron_config_cache to folders that you can write to.';
  const proxy =
    env.https_proxy || env.http_proxy || env.HTTP_PROXY
      ? 'A proxy is set. Check HTTPS_PROXY, or npm’s https-proxy, which has the form http://USER:PASSWORD@HOST:PORT.'
      : 'Check your connection. Behind a proxy, set HTTPS_PROXY to http://HOST:PORT.';
  return `${proxy}\n${mirror}`;
}

/** Goes by the messages of Chromium and of the system's loader. */
export function startRemedy(output: string, program: string): string {
  if (/Running as root without --no-sandbox/.test(output))
    return 'Start Jobdeck as an ordinary user, as Electron’s sandbox does not work for root.';
  if (/SUID sandbox helper|No usable sandbox|Failed to move to new namespace/.test(output)) {
    const helper = quote(join(dirname(program), 'chrome-sandbox'));
    return [
      'This system does not let Electron set up its sandbox, as is usual on Ubuntu from 24.04. To allow it, run:',
      `  sudo chown root: ${helper} && sudo chmod 4755 ${helper}`,
      'That has no effect on a disk mounted with nosuid. Jobdeck’s .deb installer needs no such step.',
    ].join('\n');
  }
  if (/error while loading shared libraries/.test(output)) {
    return [
      'Install the libraries that Electron needs:',
      '  Debian, Ubuntu:  sudo apt-get satisfy "libgtk-3-0, libnss3, libgbm1, libasound2t64 | libasound2"',
      '  Fedora, RHEL:    sudo dnf install gtk3 nss mesa-libgbm alsa-lib',
      `To list what is missing, run: ldd ${quote(program)} | grep "not found"`,
    ].join('\n');
  }
  if (/version `\w+_[\d.]+' not found/.test(output))
    return 'This system’s libraries are too old for Electron, so the window needs a newer release of the system.';
  if (/Missing X server|Failed to connect to Wayland|cannot open display/i.test(output))
    return 'The display does not answer. Start Jobdeck from a terminal on the desktop, or sign in again with ssh -X.';
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH)
    return 'Check that ELECTRON_OVERRIDE_DIST_PATH names a folder with a working Electron, or unset it.';
  const unpacked = program.replace(/(.*[\\/]dist)[\\/].*/, '$1');
  return `To get a fresh copy of Electron, delete ${unpacked} and start Jobdeck again. If that does not help, please report this message.`;
}
