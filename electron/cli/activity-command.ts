import type { Command } from 'commander';
import { plural } from '../../shared/format/words.ts';
import { withEngine } from './engine-client.ts';
import { countOption } from './option-values.ts';
import { type JsonOption, print, table } from './output.ts';

const DEFAULT_LIMIT = 50;

interface ActivityOptions extends JsonOption {
  cluster?: string;
  schedulerOnly?: boolean;
  limit: number;
}

function activity(
  entry: number | undefined,
  { cluster, schedulerOnly, limit, ...options }: ActivityOptions,
): Promise<void> {
  return withEngine(async (api) => {
    if (entry !== undefined) {
      const script = await api.activityCommand({ entry });
      const found = (await api.activity({})).entries.find(({ id }) => id === entry);
      return print(options, { ...found, script }, () => script.replaceAll('\t', '  '));
    }
    const all = await api.activity({ cluster, schedulerOnly });
    const entries = all.entries.slice(0, limit || undefined);
    const calls = all.minutes.reduce((sum, { schedulerCalls }) => sum + schedulerCalls, 0);
    const rows = entries.map((one) => [
      String(one.id),
      new Date(one.startedAt).toLocaleTimeString('sv'),
      one.cluster,
      one.purpose,
      String(one.schedulerCalls || '-'),
      `${one.milliseconds} ms`,
      one.result,
    ]);
    print(options, { ...all, entries, total: all.entries.length }, () =>
      [
        table([['ENTRY', 'TIME', 'CLUSTER', 'COMMAND', 'CALLS', 'TOOK', 'RESULT'], ...rows]),
        `${plural(all.logins, 'login')} since the engine started, and ${plural(calls, 'scheduler call')} in the last ${plural(all.minutes.length, 'minute')}.`,
      ].join('\n'),
    );
  });
}

export function addActivityCommand(program: Command): void {
  program
    .command('activity')
    .description('list the commands that Jobdeck has run on clusters, the latest first')
    .argument('[entry]', 'print the script of this one', countOption)
    .option('--cluster <name>', 'only this cluster')
    .option('--scheduler-only', 'only those that asked the scheduler')
    .option('--limit <count>', 'at most so many; 0 is all', countOption, DEFAULT_LIMIT)
    .option('--json', 'print JSON')
    .action(activity);
}
