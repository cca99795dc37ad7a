import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { problem } from '../../shared/model/failure.ts';
import { testedPlaces, verdictOf, wentOut } from '../../shared/model/webhook.ts';
import { withEngine } from './engine-client.ts';
import { type JsonOption, print, table, withProgress } from './output.ts';

const LOOK_MS = 500;

interface Options extends JsonOption {
  queue?: string;
  account?: string;
  wait: boolean;
}

function testAlerts(cluster: string, { queue, account, wait, ...options }: Options): Promise<void> {
  return withEngine(async (api) => {
    let test = (await api.testWebhook({ cluster, queue, account })).webhook?.test;
    const follow = async (): Promise<void> => {
      while (test && !test.node) {
        await sleep(LOOK_MS);
        test = (await api.listClusters({ cluster }))[0]!.webhook?.test;
      }
    };
    if (wait)
      await withProgress(
        follow(),
        `Waiting for the test job ${test?.job}. It goes on if you stop waiting with Ctrl-C.`,
      );
    if (!test) throw problem('invalid', 'The address was changed during the test.', 'Test it again.');
    const [places, verdict] = [testedPlaces(test), verdictOf(test)];
    print(
      options,
      { ...test, verdict },
      () => `${table(places.map(({ place, text }) => [place, text]))}\n\n${verdict}`,
    );
    if (!places.some(({ result }) => wentOut(result))) process.exitCode = 1;
  });
}

export function addTestAlertsCommand(cluster: Command): void {
  cluster
    .command('test-alerts <name>')
    .description(
      'send test alerts from a job, the login node and this computer, and say which need Jobdeck open',
    )
    .option('--queue <queue>', 'queue or partition of the test job')
    .option('--account <account>', 'account of the test job')
    .option('--no-wait', 'do not wait for the test job')
    .option('--json', 'print JSON')
    .action(testAlerts);
}
