import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { type LogSource, type ReadPart, WRITTEN_LATER } from '../../shared/api/logs.ts';
import { problem } from '../../shared/model/failure.ts';
import { withEngine } from './engine-client.ts';
import { startOfLastLines } from './last-lines.ts';
import { countOption } from './option-values.ts';
import { printNotice } from './output.ts';
import { tolerateOutage } from './wait-command.ts';

const FOLLOW_MS = 1000;

interface LogsOptions {
  task?: number;
  attempt?: number;
  file?: string;
  tail?: number;
  follow?: boolean;
  stderr?: boolean;
}

function logs(id: string, { task, attempt, file, tail, follow, stderr }: LogsOptions): Promise<void> {
  return withEngine(async (api) => {
    const { cluster, origin, startedAt } = await api.showJob({ id });
    const nextStep =
      origin === 'outside' && startedAt
        ? 'If you know where its log is, name it with --file.'
        : `\`jobdeck show ${id}\` tells how it ended.`;
    await api.signIn({ cluster });
    if (file !== undefined) await api.setLog({ id, path: file });
    const source: LogSource = { id, task, attempt, stream: stderr ? 'stderr' : 'stdout' };
    const read: ReadPart = (range) => api.readLog({ ...source, ...range });
    let isCutOff = false;
    for (let offset = tail === undefined ? 0 : await startOfLastLines(read, tail); ;) {
      const chunk = await api.readLog({ ...source, offset }).catch((error: unknown) => {
        if (!follow) throw error;
        if (!isCutOff) tolerateOutage(error);
        return null;
      });
      isCutOff = chunk === null;
      if (chunk?.notice && chunk.ended) throw problem('not-found', chunk.notice, nextStep);
      if (chunk?.notice && !follow) return printNotice(chunk.notice);
      if (chunk && !chunk.notice) {
        if (!process.stdout.write(Buffer.from(chunk.base64, 'base64'))) await once(process.stdout, 'drain');
        offset = chunk.end;
        if (chunk.end < chunk.size && chunk.end > chunk.start) continue;
        if (chunk.origin === 'later') printNotice(WRITTEN_LATER);
        if (chunk.ended || !follow) return;
      }
      await sleep(FOLLOW_MS);
    }
  });
}

export function addLogsCommand(program: Command): void {
  program
    .command('logs <id>')
    .description('print a job’s log')
    .option('--task <index>', 'the task of an array', countOption)
    .option('--attempt <number>', 'an earlier attempt, as `show` numbers them', countOption)
    .option('--file <path>', 'for a job from a terminal: its log is this file, from now on')
    .option('--tail <lines>', 'only so many of its last lines', countOption)
    .option('--follow', 'go on printing until the job has ended')
    .option('--stderr', 'the error log, where the job keeps one apart')
    .action(logs);
}
