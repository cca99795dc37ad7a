// Folds the jobs of each pipeline into one row of the job list.
import { searchWords } from '../../shared/model/job-search.ts';
import type { Job } from '../../shared/model/job.ts';
import { type Pipeline, type PipelineStep, titleOf } from '../../shared/model/pipeline.ts';
import { type JobRow, jobRow, type TableRow } from '../jobs/job-groups.ts';
import type { Membership } from './membership.ts';
import { PipelineLine, StepLine } from './pipeline-lines.tsx';

/** `found`, and the jobs of the pipelines whose own id or title matches. In the order of `all`. */
export function withPipelinesFound(all: Job[], found: Job[], members: Membership, search: string): Job[] {
  const words = searchWords(search);
  if (words.length === 0 || members.size === 0) return found;
  const matching = new Set(
    [...new Set(members.values().map(({ pipeline }) => pipeline))].filter((pipeline) =>
      words.every((word) => word === pipeline.id || titleOf(pipeline).toLowerCase().includes(word)),
    ),
  );
  const direct = new Set(found);
  return all.filter((job) => direct.has(job) || matching.has(members.get(job.id)?.pipeline as Pipeline));
}

function rowsOfPipeline(
  pipeline: Pipeline,
  jobs: Job[],
  members: Membership,
  open: ReadonlySet<string>,
): TableRow[] {
  const isOpen = open.has(pipeline.id);
  const own: TableRow = {
    kind: 'custom',
    key: pipeline.id,
    render: (place) => <PipelineLine key={pipeline.id} {...{ pipeline, jobs, isOpen }} {...place} />,
  };
  if (!isOpen) return [own];
  const byStep = Map.groupBy(jobs, ({ id }) => members.get(id)!.step);
  // A sample says more than the job's own name, which may be a UUID.
  const nested = (step: PipelineStep | null): JobRow[] => {
    const samples = new Map(step?.jobIds.map((id, position) => [id, step.samples[position]]));
    return (byStep.get(step) ?? []).map((job) => {
      const name = step ? (samples.get(job.id) ?? job.name) : `${job.name} (head job)`;
      return { ...jobRow({ ...job, name }), depth: step ? 2 : 1 };
    });
  };
  // A step whose jobs are all filtered out is left out with them.
  const steps = pipeline.steps.filter((step) => byStep.has(step) || step.jobIds.length === 0);
  return [
    own,
    ...nested(null),
    ...steps.flatMap((step): TableRow[] => {
      const key = `${pipeline.id} ${step.name}`;
      const line = { step, groupKey: key, jobs: byStep.get(step) ?? [], isOpen: open.has(key) };
      return [
        { kind: 'custom', key, render: (place) => <StepLine key={key} {...line} {...place} /> },
        ...(line.isOpen ? nested(step) : []),
      ];
    }),
  ];
}

/** A pipeline stands where its first job would. `rowsOfOthers` lays out the jobs that belong to none. */
export function foldPipelines(
  jobs: Job[],
  members: Membership,
  open: ReadonlySet<string>,
  rowsOfOthers: (jobs: Job[]) => TableRow[],
): TableRow[] {
  if (members.size === 0) return rowsOfOthers(jobs);
  const groups = Map.groupBy(jobs, ({ id }) => members.get(id)?.pipeline);
  const others = rowsOfOthers(groups.get(undefined) ?? []);
  groups.delete(undefined);
  const positions = new Map(jobs.map(({ id }, position) => [id, position]));
  const due = [...groups];
  const takeBefore = (position: number): TableRow[] => {
    const count = due.findIndex(([, own]) => positions.get(own[0]!.id)! > position);
    return due
      .splice(0, count < 0 ? due.length : count)
      .flatMap(([pipeline, own]) => rowsOfPipeline(pipeline!, own, members, open));
  };
  const rows = others.flatMap((row) => {
    const first = row.kind === 'group' ? row.jobs[0] : row.kind === 'job' && !row.depth && row.job;
    return first ? [...takeBefore(positions.get(first.id)!), row] : row;
  });
  return [...rows, ...takeBefore(Infinity)];
}
