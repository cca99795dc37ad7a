// Every check that needs no connection.
import type { ClusterChoices } from '../../../shared/model/capacity.ts';
import { JobdeckError } from '../../../shared/model/failure.ts';
import type { JobRequest } from '../../../shared/model/request.ts';
import { failureAsProblem, inOrder, type Problem } from '../../../shared/model/script-check.ts';
import type { Scheduler } from '../../schedulers/scheduler.ts';
import { examineScript, isDescription } from '../script.ts';
import { isShellScript, type ScriptLine, scriptLines } from '../shell-lines.ts';
import { characterProblems } from './characters.ts';
import { directiveWarnings, foreignCommands, misspeltDirectives, notCarriedOver } from './directives.ts';
import { readFields, settled } from './fields.ts';
import { againstChoices, missingResources } from './limits.ts';
import { lineOf, type Reading, readingsOf } from './readings.ts';

const MAX_PROBLEMS = 200;

export interface Destination {
  label: string;
  scheduler: Scheduler;
  choices: ClusterChoices;
}

type Checked = Pick<JobRequest, 'script' | 'fileName' | 'resources' | 'mpi'>;

function commandProblems(lines: ScriptLine[], { mpi }: Checked, launcher: string | null): Problem[] {
  if (lines.every(({ text, isComment }) => isComment || text.trim() === ''))
    return [
      {
        line: null,
        severity: 'error',
        message: 'The script is empty but for comments, so the job would do nothing.',
        topic: 'text',
      },
    ];
  const launches = new RegExp(`^\\s*(exec |time )?(mpirun|mpiexec|${launcher?.split(' ')[0]})\\s`);
  const second = mpi && launcher ? lines.find(({ code }) => launches.test(code)) : undefined;
  if (!second) return [];
  const message =
    'The script starts its own MPI tasks, and would itself be started once for each task. Switch the MPI launch off.';
  return [{ line: second.number, severity: 'error', message, topic: 'request', field: 'mpi' }];
}

function requestProblems(
  text: string,
  request: Checked,
  readings: Reading[],
  to: Destination | null,
): Problem[] {
  const [reading] = readings;
  const scheduler = to?.scheduler ?? reading?.scheduler;
  if (!scheduler) return [];
  const native = reading?.scheduler === scheduler ? reading : undefined;
  const { resources, setBy } = settled(readFields(text, reading, scheduler, request), request.resources);
  const ownWords = [
    ...(native?.directives.flatMap(({ unmapped }) => unmapped) ?? []),
    request.resources.options ?? '',
  ];
  const findings = [
    ...missingResources(resources, ownWords, scheduler.info).filter(({ field }) => !setBy[field]),
    ...(to ? againstChoices(resources, setBy, to.choices, scheduler.info) : []),
  ];
  return [
    ...findings.map((finding): Problem => {
      const isFromScript = reading && resources[finding.field] === reading.resources[finding.field];
      const line = isFromScript ? lineOf(text, reading, (read) => read.resources[finding.field]) : null;
      return { line, ...finding, topic: 'request' };
    }),
    ...(to && reading && !native ? notCarriedOver(text, reading, request.resources, to.label) : []),
  ];
}

function capped(problems: Problem[]): Problem[] {
  if (problems.length <= MAX_PROBLEMS) return problems;
  const message = `Only the first ${MAX_PROBLEMS} of ${problems.length.toLocaleString('en')} findings are shown.`;
  return [...problems.slice(0, MAX_PROBLEMS), { line: null, severity: 'info', message, topic: 'text' }];
}

/** Without a destination, the script is checked for whichever schedulers it is written for. */
export function checkScript(
  request: Checked,
  schedulers: readonly Scheduler[],
  to: Destination | null,
): Problem[] {
  let examined: ReturnType<typeof examineScript>;
  try {
    examined = examineScript(request.script, schedulers, request.fileName);
  } catch (error) {
    if (error instanceof JobdeckError) return [failureAsProblem(error.failure, 'text')];
    throw error;
  }
  const { text, mends } = examined;
  const lines = scriptLines(text);
  const readings = readingsOf(text, schedulers, to?.scheduler ?? null);
  const problems: Problem[] = [
    ...mends.map((mend): Problem => ({
      line: mend.line,
      severity: 'info',
      message: mend.message,
      topic: 'text',
    })),
    ...(isDescription(text, readings[0]) ? [] : characterProblems(lines)),
    ...commandProblems(lines, request, isShellScript(text) ? (to?.scheduler.info.mpiLauncher ?? null) : null),
    ...misspeltDirectives(lines, schedulers, readings),
    ...readings.slice(0, to ? 1 : undefined).flatMap(directiveWarnings),
    ...requestProblems(text, request, readings, to),
    ...(to && readings[0] ? foreignCommands(lines, readings[0].scheduler, to.scheduler) : []),
  ];
  return capped(inOrder(problems));
}
