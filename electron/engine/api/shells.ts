import type { Handlers } from '../../../shared/api/contract.ts';
import type { shellContract, ShellPlace } from '../../../shared/api/shells.ts';
import { problem } from '../../../shared/model/failure.ts';
import { type Launch, RemoteProgram } from '../../connection/remote-program.ts';
import { runningRun } from '../../jobs/runs.ts';
import { hasEnded, publicId, summarize } from '../../jobs/summary.ts';
import { insideJob, onLoginNode, type Wish } from '../../shells/launches.ts';
import type { ClusterSession } from '../cluster-session.ts';
import { type CallContext, jobWhen } from './context.ts';

export function shellCalls({
  clusters,
  repository,
  ask,
  gone,
}: CallContext): Pick<Handlers, keyof typeof shellContract> {
  const programs = new Map<number, RemoteProgram>();
  let lastNumber = 0;
  gone.addEventListener('abort', () => programs.forEach((program) => program.close()));

  function launchFor(session: ClusterSession, place: ShellPlace, wish: Wish): Launch & { note?: string } {
    if ('cluster' in place) return onLoginNode(session, wish, place.folder);
    const job = repository.require(place.id);
    if (place.isInside) return insideJob(session, wish, runningRun(job, place.task));
    const { workdir } = summarize(job);
    if (workdir) return onLoginNode(session, wish, workdir);
    throw problem(
      'not-found',
      `The scheduler does not tell the working folder of job ${publicId(job)}.`,
      'Open a shell on its cluster instead.',
    );
  }

  function require(shell: number): RemoteProgram {
    const program = programs.get(shell);
    if (program) return program;
    throw problem('not-found', 'That shell has been closed.', 'Open another.');
  }

  function close(shell: number): null {
    programs.get(shell)?.close();
    programs.delete(shell);
    return null;
  }

  return {
    async openShell({ place, ...wish }) {
      const session = clusters.get('cluster' in place ? place.cluster : repository.require(place.id).cluster);
      await session.signIn(ask);
      const launch = launchFor(session, place, wish);
      const program = await RemoteProgram.start(session.link, launch);
      const shell = ++lastNumber;
      programs.set(shell, program);
      if (gone.aborted) close(shell);
      // A shell that was reached by ssh would outlive its job, on a node that is then somebody else's.
      if ('id' in place && place.isInside)
        void jobWhen(repository, repository.require(place.id), hasEnded, gone).then(() =>
          programs.get(shell)?.close(),
        );
      return { shell, note: launch.note ?? null };
    },
    async readShell({ shell }) {
      const output = await require(shell).read();
      if (output.status !== undefined) close(shell);
      return output;
    },
    // Input and sizes may cross the program's end, which only `readShell` tells.
    async writeShell({ shell, base64 }) {
      if (base64 === null) programs.get(shell)?.endInput();
      else await programs.get(shell)?.write(Buffer.from(base64, 'base64'));
      return null;
    },
    async resizeShell({ shell, terminal }) {
      await programs.get(shell)?.resize(terminal);
      return null;
    },
    closeShell: ({ shell }) => close(shell),
  };
}
