import type { Command } from 'commander';
import { problem } from '../../shared/model/failure.ts';
import { type Settings, settingsSchema } from '../../shared/model/settings.ts';
import { withEngine } from './engine-client.ts';
import { assignmentsOption } from './option-values.ts';
import { type JsonOption, print, table } from './output.ts';

const YES_OR_NO = 'true or false';

const MEANINGS: Record<keyof Settings, [values: string, meaning: string]> = {
  notifyEnded: [YES_OR_NO, 'the system tells of jobs that end'],
  notifyFailed: [YES_OR_NO, 'the system tells of jobs that fail'],
  notifyTime: [YES_OR_NO, 'the system tells of jobs that are nearly out of time'],
  notifyUsage: [YES_OR_NO, 'the system tells of warnings about usage'],
  playSound: [YES_OR_NO, 'notifications make a sound'],
  notifyOutside: [YES_OR_NO, 'jobs submitted outside Jobdeck are reported too'],
  warnAtPercent: ['a whole number from 50 to 99', 'a job is nearly out of time at this share of its limit'],
  showTray: [YES_OR_NO, 'there is an icon in the tray'],
  keepRunning: [YES_OR_NO, 'closing the window leaves the app in the tray'],
  checkForUpdates: [YES_OR_NO, 'Jobdeck looks for newer releases'],
  appearance: ['auto, light or dark', 'the app’s colours'],
};

const NAMES = settingsSchema.keyof().options;

function changeFrom([typed, text]: [string, string]): [keyof Settings, unknown] {
  const name = NAMES.find((known) => known === typed);
  if (!name)
    throw problem('invalid', `There is no setting ${typed}.`, `The settings are ${NAMES.join(', ')}.`);
  const { success, data } = settingsSchema.shape[name].safeParse(
    /^(true|false|[1-9]\d*)$/.test(text) ? JSON.parse(text) : text,
  );
  if (!success) throw problem('invalid', `${name} cannot be “${text}”.`, `Give ${MEANINGS[name][0]}.`);
  return [name, data];
}

function settings(typed: Record<string, string>, options: JsonOption): Promise<void> {
  const changes = Object.entries(typed).map(changeFrom);
  return withEngine(async (api) => {
    const now =
      changes.length > 0
        ? await api.changeSettings(Object.fromEntries(changes))
        : (await api.readUserState({})).settings;
    print(options, now, () =>
      table([
        ['SETTING', 'VALUE', 'MEANING'],
        ...NAMES.map((name) => [name, String(now[name] ?? '-'), MEANINGS[name][1]]),
      ]),
    );
  });
}

export function addSettingsCommand(program: Command): void {
  program
    .command('settings')
    .description('show the app’s settings, or change them')
    .argument('[NAME=VALUE...]', 'such as playSound=true', assignmentsOption, {})
    .option('--json', 'print JSON')
    .action(settings);
}
