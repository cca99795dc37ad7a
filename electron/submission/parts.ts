// The part of a wrapper that continues its job past the time limit.
import { formatDuration } from '../../shared/format/duration.ts';
import { withoutComments } from '../../shared/format/shell.ts';
import { problem } from '../../shared/model/failure.ts';
import type { PlanInput, SubmitPlan } from '../schedulers/scheduler.ts';
import byExit from './parts-by-exit.sh?raw';
import source from './parts.sh?raw';

/** Where the scheduler would kill it, the wrapper stops the script this long before. */
const MARGIN_SECONDS = 60;
const SHORTEST_LIMIT_SECONDS = 60;

/** How long the script may run in one part. Null where the scheduler ends the part. */
function ownLimitOf({ continuation, description: { limitSeconds } }: SubmitPlan): number | null {
  return continuation && 'exitCode' in continuation && limitSeconds
    ? limitSeconds - Math.min(MARGIN_SECONDS, Math.floor(limitSeconds / 2))
    : null;
}

export function refuseUnfitParts({ request, resources }: PlanInput, plan: SubmitPlan): void {
  const { maxParts, warnSeconds, warnSignal } = resources;
  const { limitSeconds } = plan.description;
  const refuse = (message: string, nextStep: string, field: string): never => {
    throw problem('invalid', message, nextStep, field);
  };
  if (warnSignal && !warnSeconds)
    refuse('The warning signal has no time.', 'Say how long before the end it is sent.', 'warnSeconds');
  if (!plan.continuation) {
    if (warnSeconds && !maxParts)
      refuse('A warning is only for a job that continues.', 'Give it a number of parts.', 'maxParts');
    return;
  }
  if (request.session) refuse('A session cannot continue.', 'Give it a longer walltime.', 'maxParts');
  if (request.staging ?? plan.isUnshared)
    refuse(
      'A job whose files stay on its node cannot continue, as the next part would not find its checkpoint.',
      'Run it on shared storage, without staging.',
      'maxParts',
    );
  if (request.partOf && warnSeconds)
    refuse(
      'A workflow’s step cannot have a warning, as its exit code decides whether it is done.',
      'Let it save checkpoints as it goes.',
      'warnSeconds',
    );
  if ('exitCode' in plan.continuation && (limitSeconds ?? 0) < SHORTEST_LIMIT_SECONDS)
    refuse(
      'Here a job that continues needs a walltime, of a minute or more.',
      'Give it the walltime of one part.',
      'walltimeSeconds',
    );
  const partSeconds = ownLimitOf(plan) ?? limitSeconds;
  if (warnSeconds && partSeconds && warnSeconds >= partSeconds)
    refuse(
      `The warning would come before the script has started, as a part runs for ${formatDuration(partSeconds)}.`,
      'Warn later, or give it a longer walltime.',
      'warnSeconds',
    );
}

function hasTrap(script: string, signal: string): boolean {
  const traps = script.matchAll(/^[^#\n]*\btrap\s+(?:'[^']*'|"(?:\\.|[^"\\])*"|\S+)((?:[ \t]+\w+)+)/gm);
  return traps.some(([, names]) => names!.toUpperCase().includes(signal));
}

export function partLines({ request, resources }: PlanInput, plan: SubmitPlan): string[] {
  const { continuation } = plan;
  if (!continuation) return [];
  const signal = resources.warnSignal ?? 'USR1';
  return [
    '# Starts the job again when it reaches its time limit.',
    `jd_parts=${resources.maxParts} jd_part_seconds=${ownLimitOf(plan) ?? 0}`,
    `jd_warn_seconds=${resources.warnSeconds ?? 0} jd_warn_signal=${signal} jd_traps_warning=${hasTrap(request.script, signal) ? 1 : ''}`,
    'functions' in continuation
      ? continuation.functions
      : `jd_next_part_code=${continuation.exitCode}\n${withoutComments(byExit).trim()}`,
    withoutComments(source).trim(),
  ];
}
