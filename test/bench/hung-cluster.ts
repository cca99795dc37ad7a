import { median, report, time } from './report.ts';
import { openRig } from './rig.ts';

/** Ten clusters in one engine, all of them the lab. The last one's squeue stops answering. */
export default async function hungCluster(lab) {
  const rig = await openRig(lab, 'hung cluster');
  const names = ['lab', ...Array.from({ length: 9 }, (_, position) => `lab${position + 2}`)];
  const setup = `squeue() { [ ! -e ${rig.workdir}/hang ] || sleep 600; command squeue "$@"; }`;
  for (const name of names.slice(1))
    await rig.api.addCluster({
      name,
      settings: { connection: rig.connection, ...(name === names.at(-1) && { setup }) },
    });
  const pollNine = async () => {
    const times = [];
    for (let round = 0; round < 2; round++)
      times.push(...(await Promise.all(names.slice(0, -1).map((name) => rig.timePoll(name)))));
    return median(times);
  };
  await pollNine();
  const healthy = await pollNine();
  await rig.terminal(`touch ${rig.workdir}/hang`);
  let hasAnswered = false;
  rig.timePoll(names.at(-1)).then(
    () => (hasAnswered = true),
    () => {},
  );
  const beside = await pollNine();
  if (hasAnswered) throw new Error('The tenth cluster did not hang.');
  report({
    work: 'Poll nine clusters while a tenth hangs',
    measured: time(beside),
    baseline: `none hanging: ${time(healthy)}`,
    target: 'not delayed (≤ 1.5×)',
    isMet: beside <= 1.5 * healthy,
  });
  await rig.close();
}
