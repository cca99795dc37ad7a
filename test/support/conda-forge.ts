import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';

/** A package in an environment of its own, which is kept beside the labs. `program` shows that it is installed. */
export function fromCondaForge(name, program) {
  const prefix = `/tmp/jobdeck-lab-${name}`;
  const isInstalled = existsSync(`${prefix}/bin/${program}`);
  // Compiling all of Python's modules takes longer than compiling those that one start needs.
  const words = ['create', '-y', '-q', '--no-pyc', '-p', prefix, '-c', 'conda-forge', name];
  return {
    prefix,
    isAvailable: isInstalled || !spawnSync('micromamba', ['--version']).error,
    install: async () => isInstalled || promisify(execFile)('micromamba', words),
  };
}
