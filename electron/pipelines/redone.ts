// Tells a run that was killed from one that only rests, by what a later run has done.
import { type Member, type Run, timeOf } from './run.ts';

const workOf = ({ facts: { step, sample } }: Member): string => JSON.stringify([step, sample]);

/** The run that has since submitted again a job whose end this one's log has never noted. */
export function redoerOf(run: Run, runs: ReadonlySet<Run>): Run | undefined {
  const { tool, folder, log } = run.record;
  if (!log || log.ending || run.live.size > 0) return undefined;
  const unnoted = new Set(
    run.members
      .values()
      .filter(({ job, facts }) => !facts.fate && !job.taskCounts)
      .map(workOf),
  );
  const isRedone = (member: Member): boolean =>
    (timeOf(member.job.submittedAt) ?? 0) >= run.lastEndedAt && unnoted.has(workOf(member));
  return runs
    .values()
    .find(
      (other) =>
        other.record.tool === tool &&
        other.record.folder === folder &&
        other.record.log !== null &&
        other.firstSubmittedAt > run.lastSubmittedAt &&
        other.members.values().some(isRedone),
    );
}
