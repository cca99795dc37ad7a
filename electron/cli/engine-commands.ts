import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { messageOf } from '../../shared/model/failure.ts';
import { QUIT_CLOSE_CODE } from '../../shared/api/socket-channel.ts';
import { diagnostics } from '../support/diagnostics.ts';
import { LogFile } from '../support/log-file.ts';
import { dataFolder } from '../host/data-folder.ts';
import { connect } from '../store/sqlite.ts';
import { openBrowser } from '../web/open-browser.ts';
import { serveUi, type UiServer } from '../web/ui-server.ts';
import { compileSqlite } from './compile-sqlite.ts';
import { findEngine, findOrStartEngine, withEngine } from './engine-client.ts';
import { NoWindow } from './launch-failures.ts';
import { hasDisplay, openApp } from './open-app.ts';
import { portOption } from './option-values.ts';
import { type JsonOption, print, printNotice } from './output.ts';
import { addQuitCommand } from './quit-command.ts';

type ServeOptions = JsonOption & { port?: number };

async function serve(
  { port = 0, ...options }: ServeOptions,
  onServing?: (server: UiServer) => void,
): Promise<void> {
  const folder = dataFolder();
  // Held open so that the engine stays, also while no page is.
  let anchor = await findOrStartEngine(folder);
  const pageFolder = join(import.meta.dirname, '..', 'renderer', 'main_window');
  const server = await serveUi(
    port,
    pageFolder,
    async () => (await findEngine(folder)) ?? Promise.reject(new Error('No engine is running.')),
  ).catch((error: unknown) => {
    anchor.terminate();
    throw error;
  });
  print(options, { address: server.address }, () => `Jobdeck is at ${server.address}`);
  onServing?.(server);
  try {
    while ((await new Promise((resolve) => anchor.once('close', resolve))) !== QUIT_CLOSE_CODE) {
      await sleep(500);
      anchor = await findOrStartEngine(folder);
    }
    printNotice('The engine was told to quit, so the page is no longer served.');
  } finally {
    server.close();
  }
}

/** An engine that cannot start is when a report is needed most, so the log alone then makes one. */
async function printDiagnostics(options: JsonOption): Promise<void> {
  const show = (text: string): void => print(options, { diagnostics: text }, () => text);
  await withEngine(async (api) => show(await api.diagnostics({}))).catch(() =>
    show(diagnostics(new LogFile(dataFolder()), null)),
  );
}

function showInBrowser(server: UiServer): void {
  printNotice('Keep this command running while you use the page. Ctrl+C stops it.');
  // With no display, the system might start a text browser in this terminal. Editors and WSL reach a real one.
  if (!hasDisplay() && !process.env.BROWSER && !process.env.WSL_DISTRO_NAME) return;
  openBrowser(server).catch((error: unknown) =>
    printNotice(`No browser could be opened (${messageOf(error)}). Open the address above yourself.`),
  );
}

/** What `jobdeck` alone and `npm start` do: open the window, or else say why not and serve the page. */
async function start(options: ServeOptions): Promise<void> {
  // Neither would work without SQLite, so the user hears of that before a long download.
  connect(':memory:').close();
  try {
    const window = await openApp();
    print(options, { window }, () => (window === 'shown' ? 'Jobdeck is open.' : 'Jobdeck was already open.'));
  } catch (error) {
    if (!(error instanceof NoWindow)) throw error;
    printNotice(`${error.message}\n\nJobdeck is served for a browser instead of opening a window.`);
    await serve(options, showInBrowser);
  }
}

export function addEngineCommands(program: Command): void {
  program
    .command('start')
    .description('open the app, or serve it to a browser if no window can open')
    .option('--port <port>', 'port on 127.0.0.1, if it is served (default: any free one)', portOption)
    .option('--json', 'print JSON')
    .action(start);
  program
    .command('serve')
    .description('serve the app to a browser on this computer')
    .option('--port <port>', 'port on 127.0.0.1 (default: any free one)', portOption)
    .option('--json', 'print JSON')
    .action((options: ServeOptions) => serve(options));
  addQuitCommand(program);
  program
    .command('diagnostics')
    .description('print a report to attach to a bug, with secrets removed')
    .option('--json', 'print JSON')
    .action(printDiagnostics);
  program
    .command('compile-sqlite')
    .description('compile the database library, on a Linux that is too old for the prebuilt one')
    .action(compileSqlite);
}
