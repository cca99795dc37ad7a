// The files that a job declares it will leave. A declaration may hold `*`, `?`, `[ab]`, and the job's variables.
import { posix } from 'node:path';
import { indexesIn, type Ranges } from '../../shared/format/ranges.ts';
import { globWord, quote } from '../../shared/format/shell.ts';
import type { JobRequest } from '../../shared/model/request.ts';
import type { JobRecord } from '../store/records.ts';
import type { ClusterContext } from './cluster-context.ts';
import { lastSubmission, partsOf, tasksOf } from './summary.ts';

const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g;

export interface OutputPath {
  /** Absolute, with the variables filled in. */
  path: string;
  /** For the shell, which fills in the wildcards. */
  word: string;
  hasWildcards: boolean;
}

type Value = string | ((task: number) => string);

function variablesOf(
  { scheduler }: ClusterContext,
  { environment, sweep }: JobRequest,
  isArray: boolean,
): Map<string, Value> {
  const taskVariable = sweep ? 'JOBDECK_ROW' : isArray ? scheduler.arrays?.taskVariable : undefined;
  return new Map<string, Value>([
    ...environment.flatMap(({ name, value, prepend }): [string, Value][] => (prepend ? [] : [[name, value]])),
    ...(taskVariable ? [[taskVariable, String] as [string, Value]] : []),
    ...(sweep?.columns ?? []).map((name, column): [string, Value] => [
      name,
      (row) => sweep!.rows[row - 1]![column]!,
    ]),
  ]);
}

const namesIn = (declared: string): string[] =>
  Array.from(declared.matchAll(VARIABLE), ([, bare, braced]) => (bare ?? braced)!);

/** A variable's value stands for itself, whatever it holds. */
function filledIn(declared: string, workdir: string, values: Map<string, Value>, task: number): OutputPath {
  const pieces = declared.split(/(\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\})/).map((text, at) => {
    const value = at % 2 === 1 ? values.get(namesIn(text)[0]!) : undefined;
    return value === undefined
      ? { text, isWritten: true }
      : { text: typeof value === 'string' ? value : value(task), isWritten: false };
  });
  const text = pieces.map((piece) => piece.text).join('');
  const path = posix.resolve(workdir, text);
  const hasWildcards = pieces.some((piece) => piece.isWritten && /[*?]|\[.+\]/.test(piece.text));
  const words = pieces.map((piece) => (piece.isWritten ? globWord(piece.text) : quote(piece.text)));
  return {
    path,
    hasWildcards,
    word: hasWildcards
      ? `${posix.isAbsolute(text) ? '' : quote(`${workdir}/`)}${words.join('')}`
      : quote(path),
  };
}

/** For each declaration, its paths. `tasks` are by default all of an array's. */
export function declaredOutputs(cluster: ClusterContext, job: JobRecord, tasks?: Ranges): OutputPath[][] {
  if (!job.own) return [];
  const { request } = job.own;
  const { description, indexes } = lastSubmission(job);
  const values = variablesOf(cluster, request, indexes !== null);
  return request.outputs.map((declared) => {
    const isPerTask = namesIn(declared).some((name) => typeof values.get(name) === 'function');
    const numbers = isPerTask ? indexesIn(tasks ?? tasksOf(partsOf(job))) : [0];
    const paths = numbers.map((task) => filledIn(declared, description.workdir ?? '/', values, task));
    return [...new Map(paths.map((output) => [output.word, output])).values()];
  });
}

export function outputNotes(cluster: ClusterContext, request: JobRequest, isArray: boolean): string[] {
  const values = variablesOf(cluster, request, isArray);
  return request.outputs.flatMap((declared) => {
    const unknown = namesIn(declared).find((name) => !values.has(name));
    return unknown
      ? `In the declared output ${declared}, $${unknown} is taken as it stands, as Jobdeck does not know its value. Write * in its place.`
      : [];
  });
}
