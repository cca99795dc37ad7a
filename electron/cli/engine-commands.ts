import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { createClient } from '../../shared/client.ts';
import { toFailure } from '../../shared/failure.ts';
import { QUIT_CLOSE_CODE, socketChannel } from '../../shared/socket-channel.ts';
import { diagnostics } from '../support/diagnostics.ts';
import { LogFile } from '../support/log-file.ts';
import { dataFolder } from '../web/data-folder.ts';
import { serveUi } from '../web/ui-server.ts';
import { ENGINE_COMMAND, runBackgroundEngine } from './background-engine.ts';
import { findEngine, findOrStartEngine, withEngine } from './engine-client.ts';
import { servedInstead } from './find-electron.mjs';
import { openApp } from './open-app.ts';
import { portOption } from './option-values.ts';
import { type JsonOption, print, printNotice } from './output.ts';

async function serve({ port = 0, ...options }: JsonOption & { port?: number }): Promise<void> {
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

async function quit(options: JsonOption): Promise<void> {
  const socket = await findEngine(dataFolder());
  if (!socket) return print(options, { stopped: false }, () => 'No engine is running.');
  const closed = new Promise((resolve) => socket.once('close', resolve));
  try {
    await createClient(socketChannel(socket), { changed: () => {}, ask: async () => null }).quit({});
  } catch (error) {
    socket.terminate();
    if (toFailure(error).code !== 'engine-gone') throw error;
  }
  await closed;
  print(options, { stopped: true }, () => 'The engine has stopped. Jobs that were handed over go on.');
}

/** An engine that cannot start is when a report is needed most, so the log alone then makes one. */
async function printDiagnostics(options: JsonOption): Promise<void> {
  const show = (text: string): void => print(options, { diagnostics: text }, () => text);
  await withEngine(async (api) => show(await api.diagnostics({}))).catch(() =>
    show(diagnostics(new LogFile(dataFolder()), null)),
  );
}

export async function openOrServe(): Promise<void> {
  const obstacle = await openApp();
  if (obstacle === null) return;
  printNotice(servedInstead(obstacle));
  await serve({});
}

export function addEngineCommands(program: Command): void {
  program
    .command('serve')
    .description('serve the app to a browser on this computer')
    .option('--port <port>', 'port on 127.0.0.1 (default: any free one)', portOption)
    .option('--json', 'print JSON')
    .action(serve);
  program
    .command('quit')
    .description('stop the background engine; jobs that were handed over go on')
    .option('--json', 'print JSON')
    .action(quit);
  program
    .command('diagnostics')
    .description('print a report to attach to a bug, with secrets removed')
    .option('--json', 'print JSON')
    .action(printDiagnostics);
  program.command(ENGINE_COMMAND, { hidden: true }).action(() => runBackgroundEngine(dataFolder()));
}
