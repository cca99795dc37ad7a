import { type Command, Option } from 'commander';
import type { UpdateStatus } from '../../shared/api/support.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print } from './output.ts';

function describe(status: UpdateStatus): string {
  const installed = `This is Jobdeck ${status.installed}.`;
  switch (status.state) {
    case 'no-feed':
      return `${installed} It was built without a release feed, so it cannot check for a newer release.`;
    case 'off':
      return `${installed} The check for a newer release is switched off. To switch it on, add --on.`;
    case 'current':
      return `${installed} There was no newer release at ${status.checkedAt}.`;
    case 'available':
      return `${installed} Version ${status.latest} is available${status.url ? `: ${status.url}` : '.'}`;
  }
}

function checkUpdate({ on, off, ...options }: JsonOption & { on?: true; off?: true }): Promise<void> {
  return withEngine(async (api) => {
    if (on ?? off) await api.changeSettings({ checkForUpdates: !off });
    const status = await api.checkForUpdate({ retry: true });
    print(options, status, () => describe(status));
  });
}

export function addUpdateCommand(program: Command): void {
  program
    .command('check-update')
    .description('say whether there is a newer release; its feed is asked once a day')
    .addOption(new Option('--off', 'switch the check off, also in the app').conflicts('on'))
    .option('--on', 'switch it on again')
    .option('--json', 'print JSON')
    .action(checkUpdate);
}
