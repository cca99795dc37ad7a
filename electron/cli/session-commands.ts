import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import open from 'open';
import type { Api } from '../../shared/api/contract.ts';
import { formatDuration } from '../../shared/format/duration.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { isFinal, type Job } from '../../shared/model/job.ts';
import { requireTemplate } from '../../shared/model/template.ts';
import { withEngine } from './engine-client.ts';
import { describeJob, type JsonOption, print, printNotice, table } from './output.ts';
import { attach, ONCE } from './shell-commands.ts';
import { submitTemplate, type TemplateOptions, withTemplateOptions } from './template-submission.ts';

const LOOK_MS = 500;

function start(kind: string, assignments: string[], options: TemplateOptions): Promise<void> {
  return withEngine(async (api) => {
    const kinds = (await api.listTemplates({})).filter(({ request }) => request.session);
    const { id } = await submitTemplate(api, requireTemplate(kinds, kind), assignments, options);
    if (!options.json) printNotice(`\`jobdeck connect ${id}\` waits until it is ready, and opens it.`);
  });
}

function list(options: JsonOption): Promise<void> {
  return withEngine(async (api) => {
    const sessions = (await api.listJobs({})).filter(({ session, state }) => session && !isFinal(state));
    const left = ({ limitSeconds, elapsedSeconds, state }: Job): string =>
      state === 'running' && limitSeconds
        ? formatDuration(Math.max(0, limitSeconds - (elapsedSeconds ?? 0)))
        : '-';
    print(options, { sessions }, () =>
      table([
        ['ID', 'CLUSTER', 'NAME', 'STATE', 'LEFT'],
        ...sessions.map((job) => [
          job.id,
          clusterLabel(job.cluster),
          job.name,
          job.session?.isReady ? 'ready' : job.state === 'running' ? 'starting' : job.state,
          left(job),
        ]),
      ]),
    );
  });
}

async function whenReady(api: Api, id: string): Promise<Job> {
  for (let told = ''; ; await sleep(LOOK_MS)) {
    const job = await api.showJob({ id });
    if (!job.session)
      throw problem('invalid', `Job ${id} is not a session.`, `\`jobdeck shell ${id}\` opens a shell in it.`);
    if (isFinal(job.state))
      throw problem('invalid', describeJob(job), `\`jobdeck logs ${id}\` shows how it ended.`);
    if (job.session.isReady) return job;
    if (!told) await api.signIn({ cluster: job.cluster });
    const news =
      job.state === 'running'
        ? `${id} is starting. \`jobdeck logs ${id}\` shows how far it is.`
        : `Waiting for ${describeJob(job)}`;
    if (news !== told) printNotice((told = news));
  }
}

function connect(id: string, options: JsonOption & { browser: boolean }): Promise<void> {
  return withEngine(async (api) => {
    const { session } = await whenReady(api, id);
    if (session?.opens === 'shell' && !options.json)
      return attach(api, { id, isInside: true }, { wantsTerminal: true });
    const link = await api.connectSession({ id });
    print(
      options,
      link,
      () => `Open ${link.url} within a minute.\nIt signs one browser in, and leads on to ${link.address}.`,
    );
    // The address above is for where no browser opens.
    if (options.browser && !options.json) await open(link.url).catch(() => {});
  }, ONCE);
}

export function addSessionCommands(program: Command): void {
  const group = program.command('session').description('start and list interactive sessions');
  withTemplateOptions(
    group
      .command('start <kind> [NAME=VALUE...]')
      .description('queue a shell, jupyterlab, vscode or tensorboard, or a session from a template of yours'),
  ).action(start);
  group.command('list').description('list live sessions').option('--json', 'print JSON').action(list);
  program
    .command('connect <id>')
    .description('wait until a session is ready, and open it in your browser or in this terminal')
    .option('--no-browser', 'only print the address')
    .option('--json', 'print the address as JSON, and open no browser')
    .action(connect);
}
