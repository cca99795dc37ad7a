import type { OtherJob } from '../../../shared/model/capacity.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { lookUp } from '../rows.ts';
import type { Target } from '../scheduler.ts';
import { IS_NO_GATE, ownedBy, POOL_LIMITS } from './commands.ts';
import { adIn, printing, readLines, SET_SEPARATOR } from './records.ts';
import { limitOf, nameOf, TIME_LIMIT } from './rows.ts';
import { LIVE_STATES } from './states.ts';
import { isWhole, numberOf } from './values.ts';

const OTHER = {
  cluster: 'ClusterId',
  proc: 'ProcId',
  status: 'JobStatus',
  user: 'Owner',
  cpus: 'RequestCpus',
  elapsed: 'JobStatus == 2 ? time() - JobCurrentStartDate : undefined',
  limit: TIME_LIMIT,
  program: 'Cmd',
  name: 'JobBatchName',
};

export function listOthers({ user }: Target): Query<OtherJob[]> {
  const others = `!(${ownedBy(user)}) && ${IS_NO_GATE} && JobStatus != 3 && JobStatus != 4`;
  return {
    purpose: 'List other users’ jobs',
    script: `${SET_SEPARATOR}\n${commandLine(['condor_q', '-allusers', '-constraint', others])} ${printing('other', OTHER)}`,
    ...POOL_LIMITS,
    schedulerCalls: 1,
    parse: (output) =>
      readLines('condor_q', output, (line): OtherJob | null => {
        const ad = adIn(line, 'other', OTHER);
        if (!ad?.user || !isWhole(ad.cluster)) return null;
        return {
          schedulerId: `${ad.cluster}.${ad.proc}`,
          user: ad.user,
          name: nameOf(ad),
          queue: null,
          state: lookUp(LIVE_STATES, ad.status ?? '') ?? null,
          cpus: numberOf(ad.cpus),
          elapsedSeconds: numberOf(ad.elapsed),
          limitSeconds: limitOf(ad.limit),
        };
      }).rows,
  };
}
