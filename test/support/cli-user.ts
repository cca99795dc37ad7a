import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { commandLineFor } from './cli.ts';
import { scratchFolder } from './folders.ts';
import './pace.ts';

/** The command line in a new folder with these files, and an engine that quits when the test ends. */
export function newUser(files = {}, dataName = 'data') {
  const cwd = scratchFolder();
  const data = join(cwd, dataName);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  const cli = commandLineFor(data, { cwd });
  onTestFinished(() => cli.run('quit'));
  return {
    ...cli,
    cwd,
    data,
    enginePid: () => JSON.parse(readFileSync(join(data, 'engine.json'), 'utf8')).pid,
  };
}
