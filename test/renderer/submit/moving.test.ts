// @vitest-environment happy-dom
// The engine is a stand-in, in which only nova has the QOS premium.
import { expect, test } from 'vitest';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { attributed } from '../../../electron/scripts/checks/readings.ts';
import { NOTHING_READ } from '../../../renderer/submit/draft-request.ts';
import { draftSchema } from '../../../renderer/submit/draft.ts';
import { askAbout, movedDraft, requestToCompare } from '../../../renderer/submit/moving.ts';
import { connectTo } from '../support/connect.ts';

const script = '#!/bin/bash\n#SBATCH --qos=premium\ntrue\n';
const cluster = (name) => ({ name, scheduler: slurm.info });

async function move(draft, name) {
  const [from, to] = [cluster(draft.cluster), cluster(name)];
  const answer = await askAbout(draft, from, await requestToCompare(draft, from), to);
  return { ...draft, ...movedDraft(draft, to, answer, { queue: 'batch', kept: { walltimeSeconds: 7200 } }) };
}

test('a draft that moves back gets its own QOS again, unless the user has chosen another', async () => {
  connectTo({
    readFields: () => ({
      ...NOTHING_READ,
      script: attributed({ ...slurm.readScript(script), scheduler: slurm }, slurm),
    }),
    comparePlaces: ({ cluster: name, request }) => ({
      request: name === 'nova' ? request : { ...request, resources: { ...request.resources, qos: 'normal' } },
    }),
  });
  const away = await move(draftSchema.parse({ cluster: 'nova', script }), 'orion');
  expect(away.typed).toEqual({ queue: 'batch', qos: 'normal', walltimeSeconds: '2h' });
  expect((await move(await move(away, 'orion'), 'nova')).typed.qos).toBeUndefined();
  expect((await move({ ...away, typed: { qos: 'debug' } }, 'nova')).typed.qos).toBe('debug');
});
