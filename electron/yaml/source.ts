// Reads a user's YAML file, and knows on which line each key stands.
import leven from 'leven';
import {
  type ErrorCode,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseDocument,
  visit,
  type YAMLMap,
} from 'yaml';
import type { z } from 'zod';
import { messageOf } from '../../shared/model/failure.ts';
import type { WorkflowProblem } from '../../shared/model/workflow.ts';

export type KeyPath = readonly PropertyKey[];

export interface YamlFormat<File> {
  /** What such a file describes, such as `workflow`. */
  noun: string;
  schema: z.ZodType<File>;
  /** The keys that the map at this path may have. `owner` is such as `a step`. */
  keysAt(path: KeyPath): { owner: string; keys: string[] };
}

export interface Source<File> {
  /** Null if it has errors. */
  file: File | null;
  problems: WorkflowProblem[];
  /** The line of the key, or of the nearest one above it that is written. */
  lineOf(path: KeyPath): number;
}

/** Other tools' words for ours. */
// oxfmt-ignore
const SYNONYMS = new Map(Object.entries({
  command: 'run', cmd: 'run', shell: 'run', depends: 'needs', depends_on: 'needs', after: 'needs', requires: 'needs',
  mem: 'memory', walltime: 'time', partition: 'queue', threads: 'cpus', cores: 'cpus', retry: 'retries', jobs: 'steps',
  params: 'env', matrix: 'foreach',
}));

/** What copying from a web page or a README leaves, and YAML would misread. */
const PASTED: [sign: RegExp, message: string][] = [
  [/^```/m, 'This line belongs to a Markdown code block. Remove it, and the one that closes the block.'],
  [
    /^[ -]*([\w.-]+ ?:? ?)?\u00A0/m,
    'This line has a no-break space where YAML needs a plain one. Type the spaces again.',
  ],
];

const SYNTAX_ERRORS: Partial<Record<ErrorCode, string>> = {
  MULTIPLE_DOCS: 'A second document starts here. A file may hold only one.',
  TAB_AS_INDENT: 'This is not valid YAML: the line is indented with a tab. Indent with spaces.',
};

/** The library limits how often an alias is used, but not how much it stands for. */
const MAX_VALUES = 20_000_000;
const TOO_REPETITIVE =
  'Its YAML aliases repeat too much. Put shared settings under defaults, and long lists in a sheet.';

/** As if every alias were written out. What an alias stands for is walked only once. */
function valuesIn(value: unknown, counted: Map<object, number>): number {
  if (typeof value !== 'object' || value === null) return 1;
  if (!counted.has(value)) {
    // An alias may stand inside its own anchor.
    counted.set(value, 1);
    counted.set(
      value,
      Object.values(value).reduce((sum: number, inner) => sum + valuesIn(inner, counted), 1),
    );
  }
  return counted.get(value)!;
}

/** A sentence that offers the nearest of `known`, or else the first few. */
export function suggestion(word: string, known: string[]): string {
  const lower = word.toLowerCase();
  const near = known
    .filter((other) => Math.abs(other.length - word.length) <= 2)
    .map((other) => ({ other, distance: leven(lower, other.toLowerCase()) }))
    .filter(({ distance }) => distance <= 2 && distance < word.length)
    .toSorted((a, b) => a.distance - b.distance)[0]?.other;
  const meant = known.find((other) => other === SYNONYMS.get(lower)) ?? near;
  if (meant) return `Did you mean “${meant}”?`;
  return known.length > 0
    ? `Choose among ${known.slice(0, 12).join(', ')}${known.length > 12 ? ', …' : '.'}`
    : '';
}

function problemsOf(
  format: YamlFormat<unknown>,
  issue: z.core.$ZodIssue,
): { path: KeyPath; message: string }[] {
  const { path } = issue;
  if (issue.code === 'unrecognized_keys') {
    const { owner, keys } = format.keysAt(path);
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `“${key}” is not a key of ${owner}. ${suggestion(key, keys)}`,
    }));
  }
  const key = path.findLast((part) => typeof part === 'string');
  const subject = key === undefined ? `A ${format.noun}` : `“${key}”`;
  if (issue.input === null)
    return [{ path, message: `${subject} has an empty value. Fill it in, or remove it.` }];
  return [
    {
      path,
      message: `${subject}${issue.message.startsWith('must') ? '' : ' is not valid:'} ${issue.message}.`,
    },
  ];
}

export function readSource<File>(text: string, format: YamlFormat<File>): Source<File> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    stringKeys: true,
    uniqueKeys: false,
  });
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const pairs = new Map<YAMLMap, Map<unknown, Pair>>();
  const lineOf = (path: KeyPath): number => {
    let [node, offset]: [unknown, number] = [document.contents, 0];
    for (const part of path) {
      const pair = isMap(node) ? pairs.get(node)?.get(part) : undefined;
      const item: unknown = isSeq(node) && typeof part === 'number' ? node.items[part] : pair?.key;
      if (!isNode(item)) break;
      offset = item.range?.[0] ?? offset;
      node = pair ? pair.value : item;
    }
    return lineAt(offset);
  };
  // Where the file does not work, that is the likelier cause than what follows from it.
  const pasted = PASTED.flatMap(([sign, message]) =>
    sign.test(text) ? { line: lineAt(text.search(sign)), message } : [],
  );
  const failed = (found: Omit<WorkflowProblem, 'severity'>[]): Source<File> => ({
    file: null,
    problems: (pasted.length > 0 ? pasted : found).map((one) => ({ ...one, severity: 'error' })),
    lineOf,
  });

  // Later errors only follow from the first.
  const [error] = document.errors;
  if (error) {
    const message =
      SYNTAX_ERRORS[error.code] ??
      `This is not valid YAML: ${error.message}. A command that holds “: ”, or a comma or bracket inside { }, needs quotes or a “run: |” block.`;
    return failed([{ line: lineAt(error.pos[0]), message }]);
  }
  const repeated: Omit<WorkflowProblem, 'severity'>[] = [];
  visit(document, {
    // The library's own check for repeated keys takes quadratic time.
    Map(_, node) {
      const byKey = new Map<unknown, Pair>();
      for (const pair of node.items) {
        if (!isScalar(pair.key)) continue;
        if (byKey.has(pair.key.value))
          repeated.push({
            line: lineAt(pair.key.range?.[0] ?? 0),
            message: `“${pair.key.source}” is given twice.`,
          });
        byKey.set(pair.key.value, pair);
      }
      pairs.set(node, byKey);
    },
    // Sample 007 and version 1.10 must stay as they are written.
    Scalar(_, node) {
      if (
        (typeof node.value === 'number' || typeof node.value === 'boolean') &&
        node.source !== String(node.value)
      )
        node.value = node.source;
    },
  });
  if (repeated.length > 0) return failed(repeated);
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: 10_000 });
  } catch (cause) {
    const isBomb = messageOf(cause).startsWith('Excessive alias count');
    return failed([
      { line: 1, message: isBomb ? TOO_REPETITIVE : `This is not valid YAML: ${messageOf(cause)}.` },
    ]);
  }
  if (valuesIn(value, new Map()) > MAX_VALUES) return failed([{ line: 1, message: TOO_REPETITIVE }]);
  const { success, data, error: invalid } = format.schema.safeParse(value ?? {}, { reportInput: true });
  if (success) return { file: data, problems: [], lineOf };
  return failed(
    invalid.issues
      .flatMap((issue) => problemsOf(format, issue))
      .map(({ path, message }) => ({ line: lineOf(path), message })),
  );
}
