// BusyBox's tools and BWK awk, the nearest to macOS's that Linux has. They stand in for a system without GNU's.
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../../shared/format/shell.ts';

const PROGRAMS = { busybox: '/usr/bin/busybox', awk: '/usr/bin/original-awk' };

/**
 * Fills `folder` with a PATH of those tools, bash, and the named programs of /usr/bin. Each tool notes that it ran,
 * and bash notes each command that it could not find. `onOurDisk` tells where we find a path of a lab's.
 */
export function busyboxTools(folder, others = [], onOurDisk = (path) => path) {
  const at = (name) => quote(join(folder, name));
  const here = (...names) => onOurDisk(join(folder, ...names));
  const commands = {
    ...Object.fromEntries(
      execFileSync(PROGRAMS.busybox, ['--list'], { encoding: 'utf8' })
        .trim()
        .split('\n')
        .map((applet) => [applet, `${at('busybox')} ${quote(applet)}`]),
    ),
    awk: at('awk'),
    // As on macOS, it prints one endless line.
    base64: `${at('busybox')} base64 -w 0`,
  };
  mkdirSync(here('bin'), { recursive: true });
  // POSIX requires cksum, and Debian builds BusyBox without it.
  for (const name of ['bash', 'cksum', ...others]) symlinkSync(`/usr/bin/${name}`, here('bin', name));
  for (const [name, program] of Object.entries(PROGRAMS)) copyFileSync(program, here(name));
  for (const [name, command] of Object.entries(commands))
    writeFileSync(
      here('bin', name),
      `#!/bin/sh\necho ${quote(name)} >>${at('used')}\nexec ${command} "$@"\n`,
      { mode: 0o755 },
    );
  for (const name of ['used', 'missing']) {
    writeFileSync(here(name), '');
    chmodSync(here(name), 0o666);
  }
  const noted = (name) => [...new Set(readFileSync(here(name), 'utf8').match(/.+/g))].toSorted();
  return {
    path: join(folder, 'bin'),
    /** A cluster's setup line. Jobs that inherit the login's environment get both parts. */
    setup: `PATH=${at('bin')}; command_not_found_handle() { echo "$1" >>${at('missing')}; return 127; }; export -f command_not_found_handle`,
    used: () => noted('used'),
    missing: () => noted('missing'),
  };
}
