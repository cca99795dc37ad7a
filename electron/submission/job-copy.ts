// The request that would run a job again.
import { isDeepStrictEqual } from 'node:util';
import { problem } from '../../shared/failure.ts';
import type { JobCopy } from '../../shared/form-calls.ts';
import { isFinal } from '../../shared/job.ts';
import { type JobRequest, requestSchema, singleLine } from '../../shared/request.ts';
import { formatMegabytes } from '../../shared/size.ts';
import { plural } from '../../shared/words.ts';
import { handleOf, type Site, targetOf } from '../monitor/site.ts';
import { lastSubmission, summarize } from '../monitor/summary.ts';
import type { JobRecord } from '../store/records.ts';
import { parentsOf } from './after.ts';

export function copyOwnJob(site: Site, job: JobRecord, request: JobRequest): JobCopy {
  const { partOf, afterEnded: _afterEnded, ...kept } = request;
  const { resources } = lastSubmission(job);
  const liveIds = (list: 'after' | 'afterEnded'): string[] =>
    parentsOf(site, job, list)
      .map(summarize)
      .flatMap(({ id, state }) => (isFinal(state) ? [] : id));
  const unmet = parentsOf(site, job)
    .map(summarize)
    .filter(({ state }) => isFinal(state) && state !== 'succeeded');
  return {
    cluster: job.cluster,
    request: { ...kept, resources, after: liveIds('after'), afterEnded: liveIds('afterEnded') },
    notes: [
      ...(isDeepStrictEqual(resources, request.resources)
        ? []
        : ['The resources are those of its last attempt.']),
      ...unmet.map(
        ({ id, name }) =>
          `The original waited for ${id} (${name}), which did not succeed. The copy does not wait for it.`,
      ),
      ...(partOf
        ? [
            `This script was made for the workflow ${partOf.workflow}, and still writes the records by which that reuses ${partOf.step}. To change the step, edit the workflow.`,
          ]
        : []),
    ],
  };
}

export async function copyOutsideJob(site: Site, job: JobRecord): Promise<JobCopy> {
  const { scheduler } = site;
  const submission = lastSubmission(job);
  const { id, name, workdir, queue, account, limitSeconds, cpus, memoryMb, gpus } = summarize(job);
  const query = scheduler.fetchScript?.(targetOf(site, submission.server), handleOf({ job, submission }));
  const script = query && (await site.link.query(query));
  if (!script)
    throw problem(
      'not-found',
      `${scheduler.info.label} does not have the script of job ${id}.`,
      `Open the script’s own file instead${workdir ? `; the job ran in ${workdir}` : ''}.`,
    );
  // It would write its records into the folder of the job that it was made for.
  if (/^jd_token=/m.test(script))
    throw problem(
      'invalid',
      `Job ${id} was submitted by another copy of Jobdeck, so the scheduler has only its wrapper.`,
      'Open it there, or open the file `script` in its job folder.',
    );

  // The scheduler's figures show what was given on the command line, where the script does not say the same.
  const written = scheduler.readScript?.(script);
  const unlessWritten = <Value>(value: Value | null, inScript: Value | undefined): Value | undefined =>
    value && value !== inScript ? value : undefined;
  const { fields } = scheduler.info;
  const walltimeSeconds = unlessWritten(limitSeconds, written?.resources.walltimeSeconds);
  const request = requestSchema.parse({
    script,
    name: singleLine.safeParse(unlessWritten(name, written?.name)).data,
    workdir: singleLine.safeParse(workdir).data,
    resources: {
      queue: fields.queue && unlessWritten(queue, written?.resources.queue),
      account: fields.account && unlessWritten(account, written?.resources.account),
      walltimeSeconds: requestSchema.shape.resources.safeParse({ walltimeSeconds }).data?.walltimeSeconds,
    },
  });
  const had = [
    cpus && plural(cpus, 'CPU'),
    memoryMb && formatMegabytes(memoryMb),
    gpus && plural(gpus, 'GPU'),
  ].filter(Boolean);
  const note = `Of the command line that submitted ${id}, only the name, folder, queue, account and walltime could be recovered.`;
  return {
    cluster: job.cluster,
    request,
    notes: [had.length > 0 ? `${note} The job had ${had.join(', ')}.` : note],
  };
}
