import PQueue from 'p-queue';
import type { SessionLink } from '../../shared/api/sessions.ts';
import { commandLine } from '../../shared/format/shell.ts';
import { problem } from '../../shared/model/failure.ts';
import { type Forward, type Line, listenFor, requireAnswering } from '../connection/port-forward.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import { policyOf } from '../jobs/policy.ts';
import { runningRun } from '../jobs/runs.ts';
import { publicId, summarize } from '../jobs/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { readyFile } from './in-job.ts';
import { signInLink } from './sign-in-link.ts';

const hasServer = (job: JobRecord): boolean =>
  Boolean(job.session?.server && summarize(job).session?.isReady);

/**
 * Keeps the server of each session that has been connected to on one port of this computer.
 * The port is stored, so that an open browser tab finds it again after sleep or a restart.
 */
export class SessionPorts {
  readonly #cluster: ClusterContext & { link: Line };
  /** By job id. */
  readonly #forwards = new Map<number, Forward>();
  readonly #changes = new PQueue({ concurrency: 1 });
  #isClosed = false;

  constructor(cluster: ClusterContext & { link: Line }) {
    this.#cluster = cluster;
  }

  get isInUse(): boolean {
    return this.#forwards.size > 0;
  }

  async connect(job: JobRecord): Promise<SessionLink> {
    const { link, repository } = this.#cluster;
    const { stdout } = await link.run({
      purpose: 'Read how to reach a session',
      script: commandLine(['cat', readyFile(runningRun(job))]),
    });
    const [, node, port, secret] = /^(\w[\w.-]*) (\d+) (\w+)$/m.exec(stdout) ?? [];
    if (!node || !secret)
      throw problem(
        'not-found',
        `The server of session ${publicId(job)} is not listening yet.`,
        'Try again in a moment. Its log shows how far it is.',
      );
    await requireAnswering(link, this.#addressOf(node), Number(port));
    const { attempts: attempt } = summarize(job);
    repository.record([
      { id: job.id, event: { kind: 'session-connected', attempt, node, port: Number(port) } },
    ]);
    await this.follow();
    const forward = this.#forwards.get(job.id);
    if (!forward) throw problem('invalid', `Session ${publicId(job)} has just ended.`, 'Start another.');
    const address = `http://127.0.0.1:${forward.localPort}/`;
    return { address, url: await signInLink(address, job.own!.request.session!, secret) };
  }

  /** Opens and closes ports as the stored jobs have it. */
  follow(): Promise<void> {
    return this.#changes.add(async () => {
      const { repository, record } = this.#cluster;
      const wanted = this.#isClosed ? [] : repository.where(record.name, hasServer);
      for (const [id, forward] of this.#forwards)
        if (!wanted.some((job) => job.id === id)) {
          forward.close();
          this.#forwards.delete(id);
        }
      for (const job of wanted) if (!this.#forwards.has(job.id)) await this.#open(job);
    });
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.follow();
  }

  /** A server on the login node itself listens only on loopback. Each login may be to another login node. */
  #addressOf(node: string): string {
    const { host, scheduler } = this.#cluster;
    return node === host.name || policyOf(scheduler).runsOnLoginHost ? '127.0.0.1' : node;
  }

  async #open(job: JobRecord): Promise<void> {
    const cluster = this.#cluster;
    const { node, port, localPort = port } = job.session!.server!;
    const dial = (): ReturnType<Line['dial']> => cluster.link.dial(this.#addressOf(node), port);
    const forward = await listenFor(dial, localPort).catch(() => listenFor(dial, 0));
    this.#forwards.set(job.id, forward);
    cluster.repository.record([
      { id: job.id, event: { kind: 'session-forwarded', localPort: forward.localPort } },
    ]);
  }
}
