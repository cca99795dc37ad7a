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
  const env = { ...process.env, JOBDECK_HOME: rig.folder };
  const [running, ended] = [await rig.submit('sleep 600'), await rig.submit('true')];
  await rig.api.waitForJob({ id: ended.id });
  const show = ({ id }) => run(process.execPath, [CLI, 'show', id], { env });
  const [start, ...shown] = await medians(
    () => run(process.execPath, ['-e', '0']),
    () => show(ended),
    () => show(running),
  );
  for (const [position, job] of ['an ended job', 'a running job'].entries())
    report({
      work: `jobdeck show of ${job}`,
      measured: time(shown[position]),
      baseline: `node -e 0: ${time(start)}`,
      target: '≤ 2×',
      isMet: shown[position] <= 2 * start,
    });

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
