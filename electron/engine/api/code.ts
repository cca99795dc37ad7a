import type { codeContract } from '../../../shared/api/code.ts';
import type { Handlers } from '../../../shared/api/contract.ts';
import { type CodeDiff, type FileDiff, MAX_LISTED_PATHS } from '../../../shared/model/code.ts';
import { problem } from '../../../shared/model/failure.ts';
import { objectsToDiff } from '../../code/diff.ts';
import { type Change, changesBetween } from '../../code/manifest.ts';
import { onCodeThread } from '../../code/snapshots.ts';
import { publicId } from '../../jobs/summary.ts';
import { type Version, versionsOf } from '../../jobs/versions.ts';
import { readProjectDefaults } from '../../projects/project-file.ts';
import type { JobRecord } from '../../store/records.ts';
import { changedScript, currentSnapshot, hasFilesOnCluster } from '../../submission/current-files.ts';
import { scriptInProject } from '../../submission/in-snapshot.ts';
import { computerPath } from '../../transfer/listing.ts';
import type { ClusterSession } from '../cluster-session.ts';
import type { CallContext } from './context.ts';

interface Found extends Version {
  job: JobRecord;
  session: ClusterSession;
}

export function codeCalls({
  clusters,
  repository,
  ask,
}: CallContext): Pick<Handlers, keyof typeof codeContract> {
  function find(name: string): Found {
    const [, id = name, number] = /^(.*)@(\d+)$/.exec(name) ?? [];
    const job = repository.require(id);
    if (!job.own)
      throw problem(
        'invalid',
        `Job ${id} was not submitted through Jobdeck, so its code was not kept.`,
        'Choose another job.',
      );
    const versions = versionsOf(job);
    const version = number === undefined ? versions.at(-1) : versions[Number(number) - 1];
    if (version) return { ...version, job, session: clusters.get(job.cluster) };
    throw problem(
      'not-found',
      `There is no version ${name}.`,
      `Choose among ${versions.map((one) => one.name).join(', ')}.`,
    );
  }

  async function asItIsNow({ job, session }: Found): Promise<Found> {
    const { request } = job.own!;
    if (hasFilesOnCluster(request)) await session.signIn(ask);
    const script = (await changedScript(session, request)) ?? request.script;
    return { job, session, name: 'now', script, snapshot: await currentSnapshot(session, job) };
  }

  function bring({ job, session }: Found, objects: string[]): Promise<void> {
    return session.snapshots.bring(session, job.own!.code!.place, objects, () => session.signIn(ask));
  }

  async function changedFiles(from: Found, to: Found): Promise<Change[]> {
    const { snapshots } = from.session;
    if (!from.snapshot || !to.snapshot) return [];
    return changesBetween(
      await snapshots.manifest(from.snapshot.hash),
      await snapshots.manifest(to.snapshot.hash),
    );
  }

  async function diff(from: Found, to: Found): Promise<CodeDiff> {
    const changes = await changedFiles(from, to);
    const listed = changes.slice(0, MAX_LISTED_PATHS);
    if (listed.length > 0) {
      await bring(from, objectsToDiff(listed, 'before'));
      await bring(to, objectsToDiff(listed, 'after'));
    }
    const [before, after] = [from, to].map(({ session, job }) => scriptInProject(session, job.own!.request));
    const isShown =
      from.script === to.script || (before === after && listed.some(({ path }) => path === after));
    const files = await onCodeThread(async (thread): Promise<FileDiff[]> => {
      const path = after ?? to.job.own!.request.fileName ?? 'script';
      const script: FileDiff[] = isShown
        ? []
        : [
            {
              path,
              status: 'changed',
              modes: [null, null],
              ...(await thread.diffTexts(from.script, to.script)),
            },
          ];
      return [...script, ...(await thread.diffFiles(from.session.snapshots.folder, listed))];
    });
    const without = new Set([from, to].flatMap(({ job, snapshot }) => (snapshot ? [] : publicId(job))));
    return {
      from: from.name,
      to: to.name,
      files,
      count: changes.length + Number(!isShown),
      notes: Array.from(
        without,
        (id) => `${id} has no snapshot of its project, so only the scripts were compared.`,
      ),
    };
  }

  return {
    async previewCode({ cluster, code }) {
      const session = clusters.get(cluster);
      if (code.side === 'cluster') await session.signIn(ask);
      return session.snapshots.preview(session, code);
    },

    async diffCode({ from, to }) {
      const first = find(from);
      return diff(first, to === undefined ? await asItIsNow(first) : find(to));
    },

    async restoreCode({ version, folder: typed }) {
      const [found, folder] = [find(version), computerPath(typed)];
      const { snapshot, session } = found;
      if (!snapshot)
        throw problem(
          'invalid',
          `${found.name} has no snapshot of its project.`,
          'Its script is in its details. To keep a job’s code, submit it with a project folder (--code).',
        );
      const manifest = await session.snapshots.manifest(snapshot.hash);
      await bring(
        found,
        manifest.files.map(({ object }) => object),
      );
      await onCodeThread((thread) => thread.restore(session.snapshots.folder, manifest, folder));
      return { folder, files: snapshot.files };
    },

    async readProject({ cluster, folder }) {
      const session = cluster === undefined ? null : clusters.get(cluster);
      await session?.signIn(ask);
      return readProjectDefaults(session, folder);
    },
  };
}
