import type { Command } from 'commander';
import { describeFootprint } from '../../shared/api/clusters.ts';
import { plural } from '../../shared/format/words.ts';
import { CHECK_STEPS, type ConnectionCheck, connectionCheck } from '../../shared/api/connection-check.ts';
import { JobdeckError, toFailure } from '../../shared/model/failure.ts';
import { schedulers } from '../schedulers/registry.ts';
import { withEngine } from './engine-client.ts';
import { type ClusterOptions, KEEP_DAYS_HELP, settingsFrom, withClusterOptions } from './cluster-options.ts';
import { countOption } from './option-values.ts';
import { type JsonOption, print, printNotice, printTroubles, table } from './output.ts';
import { addTestAlertsCommand } from './test-alerts-command.ts';
import {
  applyWebhookWish,
  describeWebhook,
  type WebhookOptions,
  webhookWish,
  withWebhookOptions,
} from './webhook-options.ts';

type SettingsOptions = JsonOption & ClusterOptions & WebhookOptions;

const OUTCOME_WORDS = { passed: 'ok', failed: 'FAILED', 'not-reached': '-' };

function describeSteps({ steps }: ConnectionCheck): string {
  return table(
    steps.map(({ step, outcome, detail }) => [CHECK_STEPS[step], OUTCOME_WORDS[outcome], detail ?? '']),
  );
}

function check(name: string, options: SettingsOptions): Promise<void> {
  return withEngine(async (api) => {
    const result = await api.checkCluster({ cluster: name });
    print(options, result, () => describeSteps(result));
    if (result.failure) throw new JobdeckError(result.failure);
  }, options);
}

async function add(name: string, options: SettingsOptions & { scheduler?: string }): Promise<void> {
  const settings = settingsFrom(options);
  const wish = await webhookWish(options);
  return withEngine(async (api) => {
    const added = await api
      .addCluster({ name, settings, scheduler: options.scheduler })
      .catch((error: unknown) => {
        const walked = connectionCheck(!options.local, toFailure(error));
        if (walked.steps.length > 0) printNotice(describeSteps(walked));
        throw error;
      });
    const cluster = await applyWebhookWish(api, added, wish);
    printTroubles([cluster]);
    print(
      options,
      cluster,
      () =>
        `Added ${cluster.name}: ${cluster.scheduler.label}${cluster.scheduler.hasQueue ? ` ${cluster.host?.schedulerVersion}` : ''}, as ${cluster.host?.user}.${describeWebhook(cluster, wish)}`,
    );
  }, options);
}

function edit(name: string, options: SettingsOptions): Promise<void> {
  return withEngine(async (api) => {
    const before = (await api.listClusters({ cluster: name }))[0]!;
    const wish = await webhookWish(options, before);
    const saved = await api.updateCluster({
      cluster: name,
      settings: settingsFrom(options, before.settings),
    });
    const cluster = await applyWebhookWish(api, saved, wish);
    if (wish) printTroubles([cluster]);
    print(options, cluster, () => `Saved the settings of ${cluster.name}.${describeWebhook(cluster, wish)}`);
  }, options);
}

function storage(
  cluster: string,
  options: JsonOption & { clear?: boolean; keepDays?: number },
): Promise<void> {
  return withEngine(async (api) => {
    const { settings } = (await api.listClusters({ cluster }))[0]!;
    const keepDays = options.keepDays ?? settings.keepDays;
    if (keepDays !== settings.keepDays)
      await api.updateCluster({ cluster, settings: { ...settings, keepDays } });
    if (options.clear) await api.clearJobFolders({ cluster });
    const footprint = await api.clusterFootprint({ cluster });
    const rule = keepDays ? `for ${plural(keepDays, 'day')}` : 'for ever';
    print(
      options,
      { ...footprint, keepDays: keepDays ?? null },
      () => `${describeFootprint(footprint)}\nEnded jobs keep their folders ${rule}.`,
    );
  });
}

function remove(cluster: string, { clear, ...options }: JsonOption & { clear?: boolean }): Promise<void> {
  return withEngine(async (api) => {
    const { leftIn } = await api.removeCluster({ cluster, clear });
    print(options, { removed: cluster, leftIn }, () => `Removed ${cluster}.`);
    if (leftIn.length > 0)
      printNotice(
        `What Jobdeck kept there stays in ${leftIn.join(' and ')}. You can remove it once the jobs have ended.`,
      );
  });
}

function list(options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const clusters = await api.listClusters({});
    const rows = clusters.map(({ name, settings: { connection }, scheduler, link }) => [
      name,
      connection.kind === 'ssh' ? connection.host : 'this computer',
      scheduler.kind,
      link,
    ]);
    print(options, { clusters }, () => table([['NAME', 'HOST', 'SCHEDULER', 'LINK'], ...rows]));
  });
}

export function addClusterCommands(program: Command): void {
  const cluster = program.command('cluster').description('add, edit, check, list, clear and remove clusters');
  withWebhookOptions(withClusterOptions(cluster.command('add <name>')))
    .description('sign in, find the scheduler, and save the cluster')
    .option(
      '--scheduler <kind>',
      `one of ${schedulers.map(({ info }) => info.kind).join(', ')}; direct is plain processes (default: detect)`,
    )
    .option('--json', 'print JSON')
    .action(add);
  withWebhookOptions(withClusterOptions(cluster.command('edit <name>')))
    .description('change the settings that you name; an empty text removes one')
    .option('--json', 'print JSON')
    .action(edit);
  cluster
    .command('check <name>')
    .description('walk from reaching the host to writing in its folder, and name the step that fails')
    .option('--accept-new-host-key', 'trust a host that is not in known_hosts')
    .option('--json', 'print JSON')
    .action(check);
  addTestAlertsCommand(cluster);
  cluster.command('list').description('list the clusters').option('--json', 'print JSON').action(list);
  cluster
    .command('storage <name>')
    .description('show how much Jobdeck holds there')
    .option('--clear', 'first remove the folders of all ended jobs, with the copies of their logs')
    .option('--keep-days <days>', KEEP_DAYS_HELP, countOption)
    .option('--json', 'print JSON')
    .action(storage);
  cluster
    .command('remove <name>')
    .description(
      'forget a cluster and its jobs; without --clear, only its address for alerts is removed there',
    )
    .option('--clear', 'first remove the folders of all ended jobs there')
    .option('--json', 'print JSON')
    .action(remove);
}
