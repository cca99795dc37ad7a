import { isUtf8 } from 'node:buffer';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Option } from 'commander';
import { type LogMatch, MAX_CHUNK_BYTES, type ReadPart } from '../../shared/api/logs.ts';
import { messageOf, problem } from '../../shared/model/failure.ts';
import { type AddCommand, type ClusterOptions, withFile } from './cluster-paths.ts';
import { startOfLastLines } from './last-lines.ts';
import { countOption } from './option-values.ts';
import { print, printNotice, table } from './output.ts';
import { tolerateOutage } from './wait-command.ts';

const FOLLOW_MS = 1000;
const MAX_MATCHES = 1000;

interface CatOptions extends ClusterOptions {
  tail?: number;
  follow?: boolean;
}

interface SaveOptions extends ClusterOptions {
  from?: string;
  replaces?: string;
  overwrite?: boolean;
}

async function* piecesOf(
  read: ReadPart,
  { tail, follow }: CatOptions,
): AsyncIterable<[offset: number, bytes: Buffer]> {
  let offset = tail === undefined ? 0 : await startOfLastLines(read, tail);
  for (let wasAway = false; ;) {
    const part = await read({ offset, bytes: MAX_CHUNK_BYTES }).catch((error: unknown) => {
      if (!follow) throw error;
      if (!wasAway) tolerateOutage(error);
      return null;
    });
    if (part?.notice) {
      if (!follow) throw problem('not-found', part.notice, 'Check the path and its permissions.');
      if (!wasAway) printNotice(`${part.notice} Waiting for it…`);
      offset = 0;
    } else if (part) {
      if (part.start < offset) printNotice('The file was cut short, and is printed from its start.');
      if (part.end > part.start) yield [part.start, Buffer.from(part.base64, 'base64')];
      offset = part.end;
    }
    wasAway = part?.notice !== null;
    if (part && part.end > part.start && part.end < part.size) continue;
    if (!follow) return;
    await sleep(FOLLOW_MS);
  }
}

function cat(typed: string, options: CatOptions): Promise<void> {
  return withFile(typed, options, async (api, file) => {
    if (options.json && !options.follow && options.tail === undefined)
      return print(options, await api.readText(file), () => '');
    await api.signIn({ cluster: file.cluster });
    const decoder = new TextDecoder();
    for await (const [offset, bytes] of piecesOf((range) => api.readFile({ ...file, ...range }), options)) {
      const printed = options.json
        ? `${JSON.stringify({ offset, text: decoder.decode(bytes, { stream: true }) })}\n`
        : bytes;
      if (!process.stdout.write(printed)) await once(process.stdout, 'drain');
    }
  });
}

function showTable(typed: string, options: ClusterOptions): Promise<void> {
  return withFile(typed, options, async (api, file) => {
    const found = await api.readTable(file);
    if (!options.json) found.notes.forEach(printNotice);
    print(options, found, () => [...found.above, table([found.columns, ...found.rows])].join('\n'));
  });
}

function search(typed: string, text: string, options: ClusterOptions): Promise<void> {
  return withFile(typed, options, async (api, file) => {
    const matches: LogMatch[] = [];
    let next: number | null = 0;
    while (next !== null && matches.length < MAX_MATCHES) {
      const found = await api.searchFile({ ...file, text, offset: next });
      matches.push(...found.matches);
      next = found.next;
    }
    if (next !== null) printNotice('The search stopped here, and there may be more.');
    print(
      options,
      { matches, isComplete: next === null },
      () => matches.map(({ excerpt }) => excerpt).join('\n') || 'No line matches.',
    );
  });
}

async function textToSave(from: string | undefined): Promise<string> {
  if (from === undefined && process.stdin.isTTY) printNotice('Type the text, and end it with Ctrl-D.');
  const bytes = await (from === undefined ? buffer(process.stdin) : readFile(from)).catch(
    (error: unknown) => {
      throw problem(
        'invalid',
        `The text could not be read: ${messageOf(error)}`,
        'Check the path after --from.',
      );
    },
  );
  if (!isUtf8(bytes))
    throw problem('invalid', 'The text is not UTF-8.', 'Copy it with `jobdeck files upload`.');
  // A command before the pipe that has failed must not empty the file.
  if (from === undefined && bytes.length === 0)
    throw problem(
      'invalid',
      'Standard input was empty, so nothing was saved.',
      'To empty the file, name an empty one with --from.',
    );
  return bytes.toString();
}

async function save(typed: string, options: SaveOptions): Promise<void> {
  const text = await textToSave(options.from);
  const replaces = options.overwrite ? 'anything' : (options.replaces ?? 'nothing');
  return withFile(typed, options, async (api, file) => {
    const saved = await api.saveText({ ...file, text, replaces });
    print(options, saved, () => `Saved ${saved.path}.`);
  });
}

export function addFileContentCommands(command: AddCommand): void {
  command('cat <file>', 'print a file; with --json, a small text and its version')
    .option('--tail <lines>', 'only so many of its last lines', countOption)
    .option('--follow', 'go on printing what is added, until you stop it')
    .action(cat);
  command('table <file>', 'show the start of a CSV or TSV file').action(showTable);
  command('search <file> <text>', 'list the lines that hold this text, in either case').action(search);
  command('save <file>', 'write standard input to a small text file, by default a new one')
    .option('--from <file>', 'take the text from this file of this computer')
    .option('--replaces <version>', 'only if the file is still as `cat --json` showed it')
    .addOption(new Option('--overwrite', 'whatever the file holds').conflicts('replaces'))
    .action(save);
}
