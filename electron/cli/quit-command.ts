import type { Command } from 'commander';
import { createClient } from '../../shared/api/client.ts';
import { socketChannel } from '../../shared/api/socket-channel.ts';
import { plural } from '../../shared/format/words.ts';
import { toFailure } from '../../shared/model/failure.ts';
import { dataFolder } from '../host/data-folder.ts';
import { findEngine } from './engine-client.ts';
import { type JsonOption, print } from './output.ts';

async function quit(options: JsonOption): Promise<void> {
  const socket = await findEngine(dataFolder());
  if (!socket) return print(options, { stopped: false }, () => 'No engine is running.');
  const closed = new Promise((resolve) => socket.once('close', resolve));
  const api = createClient(socketChannel(socket), { changed: () => {}, ask: async () => null });
  const unsent = (await api.listJobs({}).catch(() => [])).filter(({ state }) => state === 'waiting').length;
  try {
    await api.quit({});
  } catch (error) {
    socket.terminate();
    if (toFailure(error).code !== 'engine-gone') throw error;
  }
  await closed;
  print(options, { stopped: true }, () =>
    [
      'The engine has stopped. Submitted jobs go on.',
      ...(unsent > 0
        ? [`${plural(unsent, 'waiting job')} will not be submitted until Jobdeck runs again.`]
        : []),
    ].join(' '),
  );
}

export function addQuitCommand(program: Command): void {
  program
    .command('quit')
    .description('stop the background engine; submitted jobs go on')
    .option('--json', 'print JSON')
    .action(quit);
}
