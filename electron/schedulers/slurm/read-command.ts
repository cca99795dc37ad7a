// What the command that submitted a job from a terminal asked for.
import { formatRanges } from '../../../shared/format/ranges.ts';
import type { LogPatterns } from '../../../shared/model/scheduler-status.ts';
import type { CommandContext, SubmitCommand } from '../scheduler.ts';
import { quoteWord, readHeader } from './directives.ts';
import { logPatterns } from './logs.ts';
import { valuesOf } from './options.ts';
import { resourcesIn } from './resources.ts';
import { isInteractive, readingsOf, type SubmitLine } from './submit-line.ts';

const WRAP_HEADING = '#!/bin/sh\n# This script was created by sbatch --wrap.\n\n';

/** These say how sbatch itself behaves, or are known from the job's own record. */
const NOT_OF_THE_JOB = new Set(['parsable', 'wait', 'quiet', 'verbose', 'chdir', 'job-name']);

/** These were about the original's time and neighbours. */
const SPENT = new Set(['hold', 'begin', 'deadline', 'dependency', 'kill-on-invalid-dep']);

/** Only the script tells where the text of --wrap ends, and so which options follow it. */
function withoutWrap(command: string, script: string | null): string {
  if (!script?.startsWith(WRAP_HEADING)) return command;
  const text = script.slice(WRAP_HEADING.length, -1);
  return command.replace(` --wrap ${text}`, '').replace(` --wrap=${text}`, '');
}

function logsOf(options: Map<string, string>, told: LogPatterns | null): LogPatterns | null {
  if (!told) return null;
  const isDefault = [true, false].some((isArray) => told.stdout === logPatterns('', '', isArray).stdout);
  return logPatterns(
    (isDefault && options.get('output')) || told.stdout,
    told.stderr ?? options.get('error'),
    false,
  );
}

const wrappedIn = ({ rest }: SubmitLine): string | undefined => /^--wrap[ =](.*)/s.exec(rest.join(' '))?.[1];

/** A colon starts the options of a heterogeneous job's next component. */
const hasMoreComponents = ({ rest }: SubmitLine): boolean => rest[0] === ':';

/** The script and its arguments, where the command names a file. */
function operandsOf(line: SubmitLine): string[] {
  return isInteractive(line) || wrappedIn(line) !== undefined || hasMoreComponents(line) ? [] : line.rest;
}

function scriptPathOf(line: SubmitLine): string | null {
  const [file] = operandsOf(line);
  // With --chdir, the working folder is not the one in which the command was typed.
  return file && (file.startsWith('/') || !valuesOf(line.options).has('chdir')) ? file : null;
}

export function readCommand(
  command: string,
  { script, foundPath, indexes, throttle }: CommandContext,
): SubmitCommand {
  const readings = readingsOf(withoutWrap(command, script));
  const isWrap = Boolean(script?.startsWith(WRAP_HEADING));
  const line =
    readings.find((reading) => {
      if (isWrap) return reading.rest.length === 0;
      return foundPath ? scriptPathOf(reading) === foundPath : !script && wrappedIn(reading) !== undefined;
    }) ?? readings[0];
  const { options, rest } = line;
  const given = valuesOf(options);
  const wrapped = wrappedIn(line);
  const [file, ...args] = operandsOf(line);

  // Whether --gpus can be told per node depends on the script too, so it stays as written.
  const { resources, mapped } = resourcesIn(new Map([...given].filter(([name]) => name !== 'gpus')));
  const header = readHeader(script ?? '').options;
  const ownArray = given.get('array') ?? header.get('array') ?? '';
  const most = /%(\d+)$/.exec(ownArray)?.[1] ?? throttle;
  const lines = [
    ...options
      .filter(({ name }) => !mapped.has(name) && !NOT_OF_THE_JOB.has(name) && !SPENT.has(name))
      .filter(({ name }) => !(indexes && name === 'array'))
      .map(({ words }) => words.map(quoteWord).join(' ')),
    ...(indexes ? [`--array=${formatRanges(indexes)}${most ? `%${most}` : ''}`] : []),
  ];
  const spent = options.filter(({ name }) => SPENT.has(name)).flatMap(({ words }) => words);
  const spaced = options.filter(({ value }) => value.includes(' '));
  const notes = [
    ...spaced
      .filter(({ name }) => !NOT_OF_THE_JOB.has(name))
      .map(({ name, value }) => `Slurm keeps no quotes, so “${value}” is taken as the value of --${name}.`),
    !foundPath &&
      readings.length > 1 &&
      args.length > 0 &&
      `“${file}” is taken as the script’s name, but no such file was found. Check the arguments.`,
    args.length > 1 && `Slurm keeps no quotes, so “${args.join(' ')}” is taken as ${args.length} arguments.`,
    wrapped !== undefined &&
      'All that followed --wrap is taken as the script. Take any options of sbatch out of it.',
    hasMoreComponents(line) &&
      `Only the first component is recovered. The command went on with “${rest.join(' ')}”.`,
    spent.length > 0 && `The copy leaves out ${spent.join(' ')}.`,
    (given.has('chdir') || header.has('chdir')) &&
      /SLURM_SUBMIT_DIR/.test(script ?? '') &&
      'The folder in which the command was typed is not known, so in the copy $SLURM_SUBMIT_DIR is the working folder.',
    indexes &&
      /SLURM_ARRAY_TASK_(COUNT|MIN|MAX|STEP)/.test(script ?? '') &&
      'The script reads the size or the bounds of its array, which in the copy are those of the chosen tasks.',
  ];
  return {
    isInteractive: isInteractive(line),
    scriptPaths: isWrap ? [] : readings.flatMap((reading) => scriptPathOf(reading) ?? []),
    script: wrapped === undefined ? null : `${WRAP_HEADING}${wrapped}\n`,
    args,
    resources: { ...resources, ...(lines.length > 0 && { options: lines.join('\n') }) },
    notes: notes.flatMap((note) => note || []),
    logsWith: (text, told) =>
      isInteractive(line) && !given.has('output')
        ? null
        : logsOf(new Map([...readHeader(text).options, ...given]), told),
  };
}
