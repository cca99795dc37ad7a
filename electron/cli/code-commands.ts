// Comparing and restoring the code that jobs ran.
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { plural } from '../../shared/format/words.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print, printNotice } from './output.ts';
import { patchOf } from './patch.ts';

function diff(
  from: string,
  to: string | undefined,
  options: JsonOption & { nameOnly?: boolean },
): Promise<void> {
  return withEngine(async (api) => {
    const found = await api.diffCode({ from, to });
    const { files, count, notes } = found;
    if (options.json) return print(options, found, () => '');
    const text = files.map((file) => (options.nameOnly ? `${file.path}\n` : patchOf(file))).join('');
    // A file's content must not be able to steer the terminal, but a patch needs it as it is.
    process.stdout.write(process.stdout.isTTY ? text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD') : text);
    for (const { path, note } of options.nameOnly ? [] : files) if (note) printNotice(`${path}: ${note}`);
    if (count > files.length) printNotice(`And ${plural(count - files.length, 'more file')}.`);
    if (count === 0) printNotice('There is no difference.');
    notes.forEach(printNotice);
  });
}

function restore(version: string, folder: string, options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const restored = await api.restoreCode({ version, folder: resolve(folder) });
    print(options, restored, () => `Restored ${plural(restored.files, 'file')} to ${restored.folder}.`);
  });
}

export function addCodeCommands(program: Command): void {
  program
    .command('diff <id> [other]')
    .description('compare a job’s code with another job’s, or with the project as it is now')
    .option('--name-only', 'print only the names of the files that differ')
    .option('--json', 'print JSON')
    .action(diff);
  program
    .command('restore <id> <folder>')
    .description('write a job’s code into a new or empty folder on this computer')
    .option('--json', 'print JSON')
    .action(restore);
}
