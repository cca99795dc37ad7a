// Adds a step to a workflow's text, and leaves the rest as it is written.
import { isMap, isNode, parseDocument, stringify } from 'yaml';
import { formatDuration } from '../../shared/format/duration.ts';
import { problem } from '../../shared/model/failure.ts';
import { RESOURCE_FIELDS, RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import { commandLine } from '../../shared/format/shell.ts';
import type { Template } from '../../shared/model/template.ts';

export interface NewStep {
  name: string;
  label: string;
  keys: Record<string, unknown>;
}

export const PATTERNS: NewStep[] = [
  { name: 'step', label: 'A command', keys: { run: 'echo done' } },
  {
    name: 'each',
    label: 'For each item of a list',
    keys: { foreach: ['alpha', 'beta'], run: 'echo "$item"' },
  },
  {
    name: 'sample',
    label: 'For each row of a sheet',
    keys: { foreach: 'samples.csv', run: 'echo "Row $JOBDECK_ROW"' },
  },
  {
    name: 'part',
    label: 'For each file that a step makes',
    keys: { foreach: { files: 'out/*' }, run: 'wc "$file"' },
  },
];

/** A step is a shell command, started once. */
export function canBeStep({ request: { script, mpi, staging } }: Template): boolean {
  return !mpi && !staging && (!script.startsWith('#!') || /^#!.*\b(ba)?sh\b/.test(script));
}

export function stepFrom({ name, parameters, request }: Template): NewStep {
  const { script, args, resources, environment, modules, outputs, retry, sweep } = request;
  const [top = ''] = /^(?:#.*\n|\n)*/.exec(script) ?? [];
  const directives = top.split('\n').filter((line) => /^#[^\s!#]/.test(line));
  const command = script.slice(top.length).trim();
  const variables = [
    ...environment.filter(({ prepend }) => !prepend),
    ...parameters.map((parameter) => ({ ...parameter, value: parameter.default })),
  ];
  const prepended = environment
    .filter(({ prepend }) => prepend)
    .map((variable) => `export ${variable.name}=${commandLine([variable.value])}:"$${variable.name}"`);
  const asked = RESOURCE_NAMES.flatMap((field) => {
    const [value, { kind, flag }] = [resources[field], RESOURCE_FIELDS[field]];
    if (value === undefined) return [];
    const amount = Number(value);
    const size = amount % 1024 === 0 ? `${amount / 1024}G` : `${amount}M`;
    return [
      [
        field === 'options' ? field : flag.replaceAll('-', '_'),
        kind === 'duration' ? formatDuration(amount, 4) : kind === 'size' ? size : value,
      ] as const,
    ];
  });
  const keys = {
    foreach: sweep?.rows.map((cells) =>
      Object.fromEntries(sweep.columns.map((column, at) => [column, cells[at]])),
    ),
    run: `${[...prepended, ...(args.length > 0 ? [commandLine(['set', '--', ...args])] : []), command].join('\n')}\n`,
    template: directives.length > 0 ? `${directives.join('\n')}\n{{command}}\n` : undefined,
    env:
      variables.length > 0
        ? Object.fromEntries(variables.map((variable) => [variable.name, variable.value]))
        : undefined,
    modules: modules.length > 0 ? modules : undefined,
    outputs: outputs.length > 0 ? outputs : undefined,
    retries: retry?.times,
    ...Object.fromEntries(asked),
  };
  return {
    name:
      name
        .toLowerCase()
        .match(/[a-z\d]+/g)
        ?.join('-') ?? 'step',
    label: name,
    keys,
  };
}

/** The step needs `parent`, or else the last one. Returns the new text and the step's name. */
export function withStep(text: string, step: NewStep, parent: string | null): { text: string; name: string } {
  const document = parseDocument(text, { stringKeys: true });
  if (document.errors.length > 0)
    throw problem('invalid', 'The file is not valid YAML.', 'Correct it first, then add the step.');
  const steps = document.get('steps');
  const names = isMap(steps) ? steps.items.map(({ key }) => String(key)) : [];
  let name = step.name;
  for (let count = 2; names.includes(name); count++) name = `${step.name}-${count}`;
  const needed = names.find((other) => other === parent) ?? names.at(-1);
  const keys = { ...(needed !== undefined && { needs: [needed] }), ...step.keys };

  if (!isMap(steps) || steps.flow) {
    if (isMap(steps)) steps.set(name, document.createNode(keys));
    else document.set('steps', { [name]: keys });
    return { text: document.toString({ lineWidth: 0 }), name };
  }
  const first = steps.items[0]!.key;
  const start = (isNode(first) && first.range?.[0]) || 0;
  const indent = ' '.repeat(start - text.lastIndexOf('\n', start) - 1);
  const added = stringify({ [name]: keys }, { lineWidth: 0 }).replace(/^(?=.)/gm, indent);
  const lineEnd = text.indexOf('\n', text.slice(0, steps.range![1]).trimEnd().length);
  return {
    text:
      lineEnd < 0 ? `${text}\n${added}` : `${text.slice(0, lineEnd + 1)}${added}${text.slice(lineEnd + 1)}`,
    name,
  };
}
