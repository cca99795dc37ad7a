// What a person waits for at a prompt while the engine runs.
import { commandLine } from '../../shared/format/shell.ts';
import { CLI } from '../support/cli.ts';
import { median, report, time, timed } from './report.ts';
import { openRig, run } from './rig.ts';

const RUNS = 21;

/** The median of each piece of work. They take turns, so that a busy moment slows all alike. */
async function medians(...works) {
  const times = works.map(() => []);
  for (let round = 0; round < RUNS; round++)
    for (const [position, work] of works.entries()) times[position].push(await timed(work));
  return times.map(median);
}

export default async function commands(lab) {
  const rig = await openRig(lab, 'commands', { roundTripMs: 40 });
  const { id } = await rig.submit('sleep 600');
  const env = { ...process.env, JOBDECK_HOME: rig.folder };
  // Node reads these certificates as it starts, which would flatter the ratio.
  const { NODE_EXTRA_CA_CERTS: certificates, ...plain } = env;
  for (const variables of certificates ? [plain, env] : [plain]) {
    const [start, show] = await medians(
      () => run(process.execPath, ['-e', '0'], { env: variables }),
      () => run(process.execPath, [CLI, 'show', id], { env: variables }),
    );
    report({
      work: `jobdeck show${variables === env ? ', with NODE_EXTRA_CA_CERTS' : ''}`,
      measured: time(show),
      baseline: `node -e 0: ${time(start)}`,
      target: '≤ 2×',
      isMet: show <= 2 * start,
    });
  }

  const typed = () =>
    run('script', ['-qec', commandLine([process.execPath, CLI, 'jobs']), '/dev/null'], { env });
  await rig.api.refresh({ cluster: 'lab' });
  const atTerminal = await timed(typed);
  const inScript = await timed(() => run(process.execPath, [CLI, 'jobs'], { env }));
  report({
    work: 'jobdeck jobs at a terminal, just after a poll',
    measured: time(atTerminal),
    baseline: `in a script: ${time(inScript)}`,
  });
  await lab.admin('scancel', '--user=ada');
  await rig.close();
}
