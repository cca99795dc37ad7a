// What the user wrote in HTCondor's own language: a submit description in place of a script, and the form's options.
import { type JobdeckError, problem } from '../../../shared/model/failure.ts';
import type { PlanInput } from '../scheduler.ts';
import { descriptionIn, hasMacros, jobsIn, settingsOf, type Statement, statementsIn } from './directives.ts';
import { inEffect } from './read-script.ts';

export interface Written {
  /** Everything but the queue statement, for the top of our own description. */
  lines: string[];
  settings: Map<string, string>;
  /** Null for a script. */
  description: { program: string; queue: string; jobs: number | null } | null;
}

const UNIVERSES = /^(vanilla|container|docker)$/i;
const FROM_A_TERMINAL = 'Submit it from a terminal instead; Jobdeck will list the job.';

const refusal = (message: string, nextStep: string, field = 'script'): JobdeckError =>
  problem('invalid', message, nextStep, field);

function optionStatements(options: string, isDescription: boolean): Statement[] {
  const statements = statementsIn(options);
  const taken = isDescription ? ['executable'] : ['executable', 'arguments'];
  const bad = statements.find(({ kind, key }) => kind !== 'setting' || taken.includes(key));
  if (!bad) return statements;
  throw refusal(
    `Jobdeck cannot add “${bad.text}” to the submit description.`,
    'Write one command a line, such as request_disk = 2G. Jobdeck itself writes executable, arguments and queue.',
    'options',
  );
}

function checked(statements: Statement[], settings: Map<string, string>): Written['description'] {
  const odd = statements.find(({ kind }) => kind === 'unknown' || kind === 'control');
  if (odd?.kind === 'unknown')
    throw refusal(`“${odd.text}” is not a submit command.`, 'Write it as name = value, or remove it.');
  if (odd) throw refusal(`Jobdeck cannot follow “${odd.text}” in a submit description.`, FROM_A_TERMINAL);
  const [queue, second] = statements.filter(({ kind }) => kind === 'queue');
  if (!queue) throw refusal('The submit description has no queue statement.', 'End it with the line: queue');
  if (second)
    throw refusal(
      'The submit description has more than one queue statement.',
      'Join them, as in: queue arguments in (a, b)',
    );
  const program = settings.get('executable');
  if (!program)
    throw refusal('The submit description names no executable.', 'Add a line such as: executable = run.sh');
  if (hasMacros(program) || /[,\n]/.test(program))
    throw refusal(`Jobdeck cannot tell which file the executable ${program} is.`, 'Write out its path.');
  const jobs = jobsIn(queue.value, settings);
  if (jobs === 0) throw refusal(`“${queue.text}” makes no job.`, 'Give it a count or items.');
  return { program, queue: queue.text, jobs };
}

export function writtenIn({ request, resources }: PlanInput): Written {
  const own = descriptionIn(request.script);
  const statements = [...inEffect(own ?? []), ...optionStatements(resources.options ?? '', own !== null)];
  const settings = settingsOf(statements);
  const universe = settings.get('universe') ?? 'vanilla';
  if (!UNIVERSES.test(universe))
    throw refusal(`Jobdeck cannot run a job in the ${universe} universe.`, FROM_A_TERMINAL);
  if (own && resources.apptainerImage)
    throw refusal(
      'A submit description names its own image.',
      'Add container_image to it instead.',
      'apptainerImage',
    );
  return {
    lines: statements.filter(({ kind }) => kind === 'setting').map(({ text }) => text),
    settings,
    description: own && checked(statements, settings),
  };
}
