import type { Handlers } from '../../../shared/api/contract.ts';
import type { JobRequest } from '../../../shared/model/request.ts';
import { refuseSharedNames } from '../../../shared/model/variables.ts';
import { intentOf } from '../../submission/enqueue.ts';
import { Intake } from '../../submission/intake.ts';
import { type Own, ownPart, prepareFirst } from '../../submission/prepare.ts';
import { codePlace, lacksProjectFolder, settleProjectFolder } from '../../submission/project-folder.ts';
import type { ClusterSession } from '../cluster-session.ts';
import type { CallContext } from './context.ts';
import { firstOutcome } from './first-outcome.ts';

export function submitCalls(context: CallContext): Pick<Handlers, 'preview' | 'submit' | 'awaitSubmission'> {
  const { clusters, repository, ask } = context;
  const intake = new Intake(repository);

  async function takeCode(session: ClusterSession, key: string, request: JobRequest): Promise<Own['code']> {
    const known = repository.withKey(key);
    if (known || !request.code) return known?.own?.code;
    // A request that cannot be submitted is refused before the project is read.
    prepareFirst(session, ownPart(session, key, request));
    if (request.code.side === 'cluster') await session.signIn(ask);
    const place = codePlace(session, key, request);
    return { place, snapshot: await session.snapshots.take(session, request.code, place) };
  }

  return {
    async preview({ cluster, key, request }) {
      const session = clusters.get(cluster);
      if (!session.record.host) await session.settled();
      await settleProjectFolder(session, request, 'look');
      const { name, workdir, folder, command, wrapper, script, notes } = prepareFirst(
        session,
        ownPart(session, key, request),
      );
      return { name, workdir, folder, command, wrapper, script, notes };
    },

    async submit({ cluster, key, request, callerEnvironment }) {
      const first = clusters.get(cluster);
      refuseSharedNames(request.environment, { columns: request.sweep?.columns });
      request.after.forEach((id) => repository.require(id));
      // If this fails, preparing the job says why.
      if (!first.record.host || lacksProjectFolder(first, request)) await first.signIn(ask).catch(() => {});
      await settleProjectFolder(first, request, 'claim');
      const code = await takeCode(first, key, request);
      // The cluster may have been changed or removed meanwhile.
      const { job, notes } = await intake.enqueue(() =>
        intentOf(clusters.get(cluster), key, request, callerEnvironment, code),
      );
      return firstOutcome(context, clusters.get(cluster), job, notes);
    },

    awaitSubmission({ id }) {
      const job = repository.require(id);
      return firstOutcome(context, clusters.get(job.cluster), job, []);
    },
  };
}
