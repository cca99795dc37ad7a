// npm run conformance -- --host HOST: runs the suite against any cluster that can be reached without a prompt.
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { startVitest } from 'vitest/node';

const { host, user, port, sshConfig, setup, scheduler, queue, account, poll, patience, record, only } =
  new Command('npm run conformance --')
    .description('Submit about twenty small jobs to a cluster, and check what Jobdeck makes of them.')
    .requiredOption('--host <host>', 'host name or SSH alias')
    .option('--user <name>')
    .option('--port <port>', '', Number)
    .option('--ssh-config <file>')
    .option('--setup <line>', 'runs once in the remote shell')
    .option('--scheduler <kind>', 'detected by default')
    .option('--queue <name>')
    .option('--account <name>')
    .option('--poll <seconds>', 'between polls', Number, 5)
    .option('--patience <seconds>', 'how long a job may take to reach a state', Number, 240)
    .option('--record', 'keep the commands and replies in test/conformance/recordings')
    .option('--only <text>', 'just the scenarios with this in their name')
    .parse()
    .opts();

const connection = {
  kind: 'ssh',
  host,
  user,
  port,
  sshConfigFile: sshConfig && resolve(process.env.INIT_CWD ?? '.', sshConfig),
};
process.env.JOBDECK_CONFORMANCE = JSON.stringify({
  connection,
  setup,
  scheduler,
  pollSeconds: poll,
  patienceSeconds: patience,
  resources: { queue, account },
});
if (record && !only) process.env.JOBDECK_RECORD = '1';

await startVitest('test', [], {
  config: false,
  root: join(import.meta.dirname, '..', '..'),
  include: ['test/conformance/host.ts'],
  watch: false,
  reporters: ['verbose'],
  hookTimeout: 180_000,
  testNamePattern: only,
});
