// Joins a step's entry with the defaults, its template and the files that it names.
import { problem } from '../../shared/model/failure.ts';
import { MAX_SCRIPT_BYTES, type Resources, variableName } from '../../shared/model/request.ts';
import { decodeScript, withUnixLineEndings } from '../../shared/model/script-text.ts';
import { overrideResources } from '../../shared/model/resource-fields.ts';
import { commandLine } from '../../shared/format/shell.ts';
import { schedulers } from '../schedulers/registry.ts';
import { fillShell } from '../schedulers/shell-template.ts';
import { interpreterOf } from '../scripts/script.ts';
import defaultTemplate from './default-template.sh?raw';
import type { ADDED_TO, StepEntry, WorkflowFile } from './file-schema.ts';
import { digestOf, type PathPattern, type Step } from './model.ts';
import { insidePath, type ProjectFiles, TOP_COMMENTS } from './project-files.ts';
import { suggestion } from '../yaml/source.ts';
import { RESOURCE_KEYS } from '../yaml/values.ts';

const PLACEHOLDER = /\{\{\s*command\s*\}\}/;
/** The start of the shell line that holds the placeholder, which may be continued over several. */
const COMMAND_LINE = new RegExp(`^(?=(?:.*\\\\\\n)*.*${PLACEHOLDER.source})`, 'm');
const DEFAULT_TEMPLATE = `${fillShell(defaultTemplate, { command: '{{command}}' })}\n`;
/** Linux takes at most 128 KB in one argument. */
const MAX_BODY_BYTES = 120_000;
const FAMILIES = [...new Set(schedulers.map(({ info }) => info.family))];

/** Runs `work`; what it throws becomes a problem on the line of `key`, and the result null. */
export type Attempt = <Value>(key: string, work: () => Value) => Value | null;

export interface StepContext {
  file: WorkflowFile;
  /** From the command line. */
  overrides: Record<string, string>;
  project: ProjectFiles;
  /** Null where the sheet could not be read. */
  columns: string[] | null;
  /** A script that a step makes is none of the project's. */
  outputs: Set<string | null>;
  attempt: Attempt;
  warn: (key: string, message: string) => void;
}

function readText(project: ProjectFiles, path: string): string {
  return decodeScript(project.read(path, MAX_SCRIPT_BYTES), path).replace(/^\uFEFF/, '');
}

function commentsAbove(script: string): string[] {
  return TOP_COMMENTS.exec(withUnixLineEndings(script))![0]
    .split('\n')
    .filter((line) => /^#(?!!)/.test(line));
}

function templateText(template: string, project: ProjectFiles): string {
  const isFile = !PLACEHOLDER.test(template) && !template.includes('\n');
  const text = isFile ? withUnixLineEndings(readText(project, template)) : template;
  if (PLACEHOLDER.test(text)) return text;
  throw problem('invalid', 'The template has no {{command}}.', 'Put it where the step’s command should go.');
}

/** The setup gets lines of its own, as the template may wrap the command, as in `srun {{command}}`. */
function filledTemplate(template: string, setup: string[], command: string): string {
  const at = Math.max(0, template.search(COMMAND_LINE));
  const rest = template.slice(at).split(PLACEHOLDER).join(command);
  return `${template.slice(0, at)}${[...setup, rest].join('\n')}`;
}

/** Fills in the step's variables, and leaves the numbers of the row's columns. */
export function pathPattern(path: string, env: Record<string, string>, columns: string[]): PathPattern {
  return path.split(/(\$\{\w+\}|\$[A-Za-z_]\w*)/).flatMap((part, position): PathPattern => {
    if (position % 2 === 0) return part === '' ? [] : [part];
    const name = part.replace(/[${}]/g, '');
    if (columns.includes(name)) return [columns.indexOf(name)];
    if (Object.hasOwn(env, name)) return [env[name]!];
    const known = [...columns, ...Object.keys(env)];
    const prefix = known.find((other) => name.startsWith(other));
    const help = prefix ? `Write \${${prefix}}${name.slice(prefix.length)}.` : suggestion(name, known);
    throw problem(
      'invalid',
      `$${name} in “${path}” is neither a column nor set under env.`,
      help || 'Set it under env.',
    );
  });
}

function declaredPaths(paths: string[], env: Record<string, string>, columns: string[]): PathPattern[] {
  const vague = paths.find((path) => /[*?]|\$\(|\$\{\w*[^\w}]/.test(path));
  if (vague === undefined) return paths.map((path) => pathPattern(path, env, columns));
  throw problem(
    'invalid',
    `“${vague}” is a pattern or an expression.`,
    'Name the files, or the folder that holds them; $name and ${name} are filled in.',
  );
}

function refuseOddVariables(env: Record<string, string>, columns: string[]): void {
  for (const [name, value] of Object.entries(env))
    if (!variableName.safeParse(name).success || value.includes('\0'))
      throw problem(
        'invalid',
        `“${name}” cannot be a variable.`,
        'Use letters, digits and _, and start with a letter.',
      );
  const taken = [...Object.keys(env), ...columns].find((name) => /^(JD_TASK$|JOBDECK_)/.test(name));
  if (taken) throw problem('invalid', `Jobdeck sets ${taken} itself.`, 'Choose another name.');
}

function resourcesIn(entry: StepEntry & Record<string, unknown>): Resources {
  return Object.fromEntries(Array.from(RESOURCE_KEYS, ([field, key]) => [field, entry[key]]));
}

function optionsIn(options: StepEntry['options'] = []): Step['options'] {
  const byFamily: [string | null, string[]][] = Array.isArray(options)
    ? [[null, options]]
    : Object.entries(options);
  return byFamily.flatMap(([family, texts]) => texts.map((text) => ({ family, text })));
}

function scriptCommand(script: string, project: ProjectFiles): { command: string; header: string[] } {
  const text = withUnixLineEndings(readText(project, script));
  const path = insidePath(script);
  if (path === null)
    throw problem(
      'invalid',
      `${script} lies outside the workflow’s folder, so it cannot be uploaded.`,
      'Move it there, or call it with “run”.',
    );
  const interpreter = /^#![ \t]*\S/.test(text) ? interpreterOf(`${text}\n`) : ['bash'];
  return { command: commandLine([...interpreter, `./${path}`]), header: commentsAbove(text) };
}

/** The comments at the top of a script are left out of its digest: directives there only ask for resources. */
function namedScripts(body: string, key: string, { project, outputs, warn }: StepContext): Step['scripts'] {
  const named = project.scriptsIn(body);
  const paths = named.paths.filter((path) => !outputs.has(path));
  const contents = paths.map((path) => {
    if (project.stat(path)!.size > MAX_SCRIPT_BYTES) return project.digest(path);
    const text = project.read(path, MAX_SCRIPT_BYTES).toString('latin1');
    if (/^(\xEF\xBB\xBF#!|#!.*\r\n)/.test(text) || (path.endsWith('sh') && text.includes('\r\n')))
      warn(
        key,
        `${path} has Windows line endings or a byte-order mark, on which bash fails. Save it as UTF-8 with LF.`,
      );
    return [/^#!.*/.exec(text)?.[0], text.replace(TOP_COMMENTS, '')];
  });
  return {
    paths,
    others: named.others.filter((path) => !outputs.has(path)),
    digest: digestOf(contents),
    readRowNumber: [body, ...contents.flat()].some((text) => text?.includes('JOBDECK_ROW')),
  };
}

export function defineStep(
  entry: StepEntry,
  context: StepContext,
): Omit<Step, 'name' | 'line' | 'needs' | 'parents' | 'set'> {
  const { file, overrides, project, columns, attempt } = context;
  const defaults: StepEntry = file.defaults ?? {};
  const inherited = (key: (typeof ADDED_TO)[number]): StepEntry =>
    entry.replace?.includes(key) ? {} : defaults;
  const settings: StepEntry = { ...defaults, ...entry };
  const env = { ...file.env, ...inherited('env').env, ...entry.env };
  for (const name of Object.keys(env)) if (Object.hasOwn(overrides, name)) env[name] = overrides[name]!;
  attempt('env', () => refuseOddVariables(env, columns ?? []));

  const { run, script } = entry;
  const commandKey = script === undefined ? 'run' : 'script';
  const own = attempt(commandKey, () => {
    if (script === undefined) return null;
    if (run !== undefined) throw problem('invalid', 'A step has either “run” or “script”.', 'Remove one.');
    return scriptCommand(script, project);
  });
  const command = own?.command ?? (run?.trim() || null);
  const template =
    attempt('template', () => templateText(settings.template ?? DEFAULT_TEMPLATE, project)) ?? '';
  const setup = [inherited('setup').setup, entry.setup].flatMap((text) => text?.trim() || []);
  const body = command === null ? '' : filledTemplate(template, setup, command);
  attempt('template', () => {
    if (Buffer.byteLength(body) > MAX_BODY_BYTES || body.includes('\0'))
      throw problem(
        'invalid',
        'The template and the command are too long, or not text.',
        'Move most of it into a script file.',
      );
  });
  const paths = (key: 'inputs' | 'outputs'): PathPattern[] =>
    (columns && attempt(key, () => declaredPaths(entry[key] ?? [], env, columns))) ?? [];
  const options = [...optionsIn(inherited('options').options), ...optionsIn(entry.options)];
  for (const { family } of options)
    if (family !== null && !FAMILIES.includes(family))
      context.warn('options', `There is no scheduler “${family}”. ${suggestion(family, FAMILIES)}`);
  return {
    command,
    body,
    header: [...commentsAbove(template), ...(own?.header ?? [])],
    env,
    modules: [...(inherited('modules').modules ?? []), ...(entry.modules ?? [])],
    inputs: paths('inputs'),
    outputs: paths('outputs'),
    scripts: attempt(commandKey, () => namedScripts(body, commandKey, context)) ?? {
      paths: [],
      others: [],
      digest: '',
    },
    resources: overrideResources(resourcesIn(defaults), resourcesIn(entry)),
    options,
    retries: settings.retries ?? 0,
    group: command === null ? null : (entry.group ?? null),
    where: settings.where ?? 'cluster',
    isAlwaysRun: entry.always ?? false,
    hasScratch: entry.scratch ?? false,
  };
}

export function withoutTopComments(body: string): string {
  return `${/^#!.*/.exec(body)?.[0] ?? ''}${body.replace(TOP_COMMENTS, '')}`;
}
