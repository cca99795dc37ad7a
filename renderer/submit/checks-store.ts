// What the engine makes of the draft: the script's directives, the checks, and the dry run.
import { useIsMutating, useMutation } from '@tanstack/react-query';
import { create } from 'zustand';
import type { FormReport } from '../../shared/api/form.ts';
import { clusterLabel, type SchedulerInfo } from '../../shared/model/cluster.ts';
import { toFailure } from '../../shared/model/failure.ts';
import type { JobRequestInput } from '../../shared/model/request.ts';
import {
  type CheckReport,
  failureAsProblem,
  inOrder,
  type Problem,
} from '../../shared/model/script-check.ts';
import type { FieldReading } from '../../shared/model/script-reading.ts';
import { describeSession } from '../../shared/model/session.ts';
import { api } from '../engine/engine-store.ts';
import { hasCode, projectNote } from './draft-project.ts';
import { NOTHING_READ, requestOf, typedResources, withFewRows } from './draft-request.ts';
import { inForm, useDraft } from './draft-store.ts';
import type { Draft } from './draft.ts';

interface ChecksState extends FormReport {
  fields: FieldReading;
  /** What the findings are about; null until the first are in. */
  checked: Draft | null;
  /** They include what only the cluster can tell. */
  isFromCluster: boolean;
}

const UNCHECKED = {
  fields: NOTHING_READ,
  checked: null,
  problems: [],
  trial: null,
  workdir: undefined,
  projectFolder: undefined,
  isFromCluster: false,
};

export const useChecks = create<ChecksState>(() => UNCHECKED);

useDraft.subscribe(({ id }, before) => {
  if (id !== before.id) useChecks.setState(UNCHECKED);
});

const isOpen = (draft: Draft): boolean => useDraft.getState().draft === draft;

/** The directives are read again each time, as the last keystroke may have changed one. */
export async function readDirectives(draft: Draft, scheduler: SchedulerInfo): Promise<FieldReading> {
  const { cluster, script, mpi } = draft;
  const read = await api.readFields({ cluster, script, mpi, resources: typedResources(draft, scheduler) });
  // A job with a copy of its project runs in that copy, whichever folder a directive names.
  return hasCode(draft) && read.script ? { ...read, script: { ...read.script, workdir: undefined } } : read;
}

export async function currentRequest(
  draft: Draft,
  scheduler: SchedulerInfo,
): Promise<ReturnType<typeof requestOf>> {
  const { cluster, script } = draft;
  const fields = await readDirectives(draft, scheduler);
  const now = useDraft.getState().draft;
  if (now.script === script && now.cluster === cluster) useChecks.setState({ fields });
  return requestOf(draft, scheduler, fields);
}

function formProblems(
  draft: Draft,
  { sweep, script, files, outputs }: JobRequestInput,
  leftOut: string[],
): Problem[] {
  const found = (severity: Problem['severity'], message: string, field?: string): Problem[] => [
    { line: null, severity, message, topic: 'request', field },
  ];
  const isSweepUnused = sweep && !new RegExp(`\\b(JOBDECK_ROW|${sweep.columns.join('|')})\\b`).test(script);
  const sheetWarnings = (draft.sweepKind === 'sheet' && draft.sheet?.warnings) || [];
  return [
    ...leftOut.flatMap((part) =>
      found('warning', `Not carried over to ${clusterLabel(draft.cluster)}: ${part}.`),
    ),
    ...sheetWarnings.flatMap((warning) => found('warning', warning, 'sweep')),
    ...(isSweepUnused
      ? found(
          'warning',
          `The script names none of the sweep’s variables, such as \`"$${sweep.columns[0]}"\`.`,
          'script',
        )
      : []),
    ...draft.environment.flatMap(({ name, value, prepend }) => {
      if (name.trim() === 'PATH' && !prepend)
        return found(
          'warning',
          'PATH is replaced, not added to. Choose Prepend to keep the usual commands.',
          'environment',
        );
      return /^~\/|\$[{A-Z]/.test(value)
        ? found(
            'warning',
            `${name} gets \`${value}\` letter for letter. Write a path out in full.`,
            'environment',
          )
        : [];
    }),
    ...(files?.fetchTo && !outputs?.length
      ? found('warning', 'No outputs are declared, so nothing would be fetched.', 'outputs')
      : []),
    ...(draft.afterEnded.length > 0
      ? found('info', `Starts once ${draft.afterEnded.join(', ')} ended, in whatever way.`)
      : []),
    ...(draft.session ? found('info', describeSession(draft.session)) : []),
    ...(draft.logFolder
      ? found('info', `Logs go to ${draft.logFolder}, unless the script names a file.`)
      : []),
    ...[projectNote(draft) ?? [], draft.notes].flat().flatMap((note) => found('info', note)),
  ];
}

/** What the comparison found when it moved the draft here, unless the checks say it anyway. */
function withMove({ move, cluster }: Draft, problems: Problem[]): Problem[] {
  if (move?.to !== cluster) return problems;
  const told = (severity: Problem['severity'], texts: string[]): Problem[] =>
    texts
      .filter((text) => !problems.some(({ message }) => text.endsWith(message)))
      .map((text) => ({ line: null, severity, message: `When it was moved: ${text}`, topic: 'carry-over' }));
  return [...problems, ...told('warning', move.leftBehind), ...told('info', move.notes)];
}

async function reportOn(draft: Draft, scheduler: SchedulerInfo, askCluster: boolean): Promise<FormReport> {
  const { cluster, key } = draft;
  const { request, leftOut } = await currentRequest(draft, scheduler);
  const asked = askCluster ? request : withFewRows(request);
  const report = await api.checkRequest({ cluster, key, request: asked, askCluster });
  return {
    projectFolder: undefined,
    ...report,
    problems: inOrder(withMove(draft, [...report.problems, ...formProblems(draft, request, leftOut)])),
  };
}

/** While a field cannot be read, the script's own lines are still checked. */
async function reportDespite(error: unknown, { cluster, key, script }: Draft): Promise<CheckReport> {
  const ofScript = await api.checkRequest({ cluster, key, request: { script } }).catch(() => null);
  const lines = ofScript?.problems.filter(
    ({ line, topic }) => line && (topic === 'text' || topic === 'directive'),
  );
  return { problems: [failureAsProblem(toFailure(error), 'request'), ...(lines ?? [])], trial: null };
}

/** Contacts no cluster. */
export async function checkDraft(scheduler: SchedulerInfo): Promise<Problem[]> {
  const { draft } = useDraft.getState();
  const report = await reportOn(draft, scheduler, false).catch((error: unknown) =>
    reportDespite(error, draft),
  );
  const { checked, isFromCluster } = useChecks.getState();
  if (isOpen(draft) && !(isFromCluster && checked === draft))
    useChecks.setState({ ...report, checked: draft, isFromCluster: false });
  return report.problems;
}

async function dryRun(scheduler: SchedulerInfo): Promise<void> {
  const { draft } = useDraft.getState();
  const report = await reportOn(draft, scheduler, true);
  if (isOpen(draft)) useChecks.setState({ ...report, checked: draft, isFromCluster: true });
}

/** It still counts as running when the form is left and opened again. */
export function useDryRun(scheduler: SchedulerInfo): [start: () => void, isRunning: boolean] {
  const mutationKey = ['dryRun'];
  const { mutate } = useMutation({ mutationKey, mutationFn: () => inForm(() => dryRun(scheduler)) });
  return [() => mutate(), useIsMutating({ mutationKey }) > 0];
}

/** Tells whether an error, of the checks or of the last submission, names that field. */
export function useFaults(): (field: string) => boolean {
  const failure = useDraft((state) => state.failure);
  const problems = useChecks((state) => state.problems);
  return (field) =>
    failure?.field === field || problems.some((found) => found.severity === 'error' && found.field === field);
}
