// Finds, near the end of a log, the lines that tell why a job failed.
import stripAnsi from 'strip-ansi';
import { type FailedRule, failedRuleIn, UNLOCK } from './snakemake-log.ts';

export interface Clue {
  /** Failures with the same title are counted together, so it holds no paths or figures. */
  title: string;
  advice: string;
  lines: string[];
  needs?: 'memory' | 'time';
  isAboutDisk?: true;
}

interface Rule extends Omit<Clue, 'lines'> {
  /** Its first group that matched replaces `$1` in the title. */
  pattern: RegExp;
  /** Scripts often go on after such a line, so it counts only near the end. */
  isOftenSurvived?: true;
}

const MAX_LINE_LENGTH = 300;
const MAX_LINES = 8;

export const MORE_MEMORY = 'Ask for more memory, or work on less data at a time.';
export const MORE_TIME = 'Ask for more time, or save checkpoints and go on from them.';

/** The more particular first, as one line may match several. */
// prettier-ignore
const RULES: Rule[] = [
  { pattern: /(?:CUDA|HIP)(?: error:| failed with error)? out of memory|RESOURCE_EXHAUSTED: Out of memory|cupy\.cuda\.memory\.OutOfMemoryError|CUDA_ERROR_OUT_OF_MEMORY|cudaErrorMemoryAllocation|CUBLAS_STATUS_ALLOC_FAILED|OOM when allocating tensor/i,
    title: 'Out of GPU memory', advice: 'Use a smaller batch or model, or a GPU with more memory. More of the node’s memory will not help.' },
  { pattern: /java\.lang\.OutOfMemoryError|JavaScript heap out of memory/,
    title: 'The program’s own heap is full', advice: 'Raise its limit (-Xmx for Java), and ask for that much memory and a little more.' },
  { pattern: /oom[-_ ]kill|\bout of memory\b|MemoryError\b|std::bad_alloc|cannot allocate (?:memory|vector)|memory exhausted|exceeded (?:job )?memory limit/i,
    title: 'Out of memory', advice: MORE_MEMORY, needs: 'memory' },
  { pattern: /DUE TO TIME LIMIT|walltime \d+ exceeded limit|TERM_RUNLIMIT/, title: 'Out of time', advice: MORE_TIME, needs: 'time' },
  { pattern: /are no longer the code that was submitted/, title: 'Its code was changed while it waited', advice: 'Rerun it, which puts the snapshot’s files back.' },
  { pattern: /Directory cannot be locked/, title: 'Snakemake found its folder locked', advice: `Another run may be working there. ${UNLOCK}` },
  { pattern: /quota exceeded/i, title: 'Over the disk quota', advice: 'Remove files, or write to a scratch file system. Quotas may limit the number of files too.', isAboutDisk: true },
  { pattern: /No space left on device/, title: 'A disk is full', advice: 'Free some space or write elsewhere. If it is the node’s /tmp, set TMPDIR.', isAboutDisk: true },
  { pattern: /\$'\\r': command not found|\^M: bad interpreter/, title: 'A script has Windows line endings', advice: 'Save the script that this one calls with LF line endings.' },
  { pattern: /module\(s\) are unknown: "([^"]+)"|Unable to locate a modulefile for '([^']+)'/,
    title: 'Module $1 not found', advice: 'Find its name on this cluster with `module avail` or `module spider`.' },
  { pattern: /No module named '?([\w.]+)|there is no package called [‘']([\w.]+)/,
    title: 'Package $1 not found', advice: 'Activate the environment that has it in the script, or install it there.' },
  { pattern: /([^\s:/]+): command not found|command not found: (\S+)|: \d+: ([^\s:/]+): not found$|execve\(\): ([^\s:/]+): No such file/,
    title: 'Command $1 not found', advice: 'Load its module or activate its environment in the script, or give its full path.', isOftenSurvived: true },
  { pattern: /error while loading shared libraries: ([^\s:]+)/, title: 'Library $1 not found', advice: 'Load the modules that the program was built with.' },
  { pattern: /no CUDA-capable device|No CUDA GPUs are available|Found no NVIDIA driver/, title: 'No GPU was found', advice: 'Ask for a GPU, in a queue that has them.' },
  { pattern: /Illegal instruction/, title: 'Built for another processor', advice: 'Build it on the kind of node that runs it, or ask for such nodes with a constraint.' },
  { pattern: /Segmentation fault|SIGSEGV/i, title: 'The program crashed', advice: 'Try the same input in a debugger. A small stack (`ulimit -s`) is one known cause.' },
  { pattern: /Permission denied/, title: 'Permission denied', advice: 'Check who may use that file. A program needs `chmod +x`.', isOftenSurvived: true },
  { pattern: /No such file or directory/, title: 'A file is missing', advice: 'Check the path. A relative one starts at the job’s working folder.', isOftenSurvived: true },
  { pattern: /^(?:\[rank\d+\]: |Exception in thread "[^"]*" )?(?:\w+\.)*(\w*[a-z](?:Error|Exception))(?::|$)/,
    title: 'The program raised $1', advice: 'These lines of its log show where.' },
];

/** Warnings are often printed by runs that go on to succeed. */
const HARMLESS = /^\W*(?:\S+ )?warn(?:ing)?\b|\w+Warning: /i;

/** A launcher reports last, but only that something it started has failed. */
const SECOND_HAND = /\b(?:ChildFailedError|CalledProcessError|ProcessExitedException)\b/;

/** Tidying up fails harmlessly, unless it is the last thing that the script did. */
const TIDYING = /^(?:rm|rmdir|unlink): /;

/** A program's own last word. It names no cause that we know, but is better than a stale one. */
const COMPLAINT = /\b(?:ERROR|FATAL)\b|^(?:\S+: )?(?:[Ee]rror|[Ff]atal)\b[^=]*:|\b[Aa]borting\b/;

/** The scheduler's remarks on a job's end are not the program's. */
const BY_SCHEDULER = /^(?:\[\S+\] error: |slurmstepd|srun: )/;

/** As a terminal would show them. */
function linesOf(tail: string): string[] {
  return stripAnsi(tail)
    .split(/\r*\n/)
    .map((line) =>
      line
        .slice(line.trimEnd().lastIndexOf('\r') + 1)
        .trimEnd()
        .slice(0, MAX_LINE_LENGTH),
    )
    .filter(Boolean);
}

export function lastLines(tail: string): string[] {
  return linesOf(tail).slice(-MAX_LINES);
}

/** The line, with the end of the traceback that leads up to it. */
function withTraceback(lines: string[], position: number): string[] {
  const start = lines.findLastIndex(
    (line, earlier) => earlier < position && !/^(\[rank\d+\]: )?\s/.test(line),
  );
  const isInTraceback = start >= 0 && lines[start]!.includes('Traceback (most recent call last)');
  return lines.slice(isInTraceback ? Math.max(start, position + 1 - MAX_LINES) : position, position + 1);
}

/** A failure that ends a script is the last thing in its log, or is followed at once by the script's complaint. */
function wasSurvived(lines: string[], position: number, complaint: number): boolean {
  const later = lines.slice(position + 1).filter((line) => !BY_SCHEDULER.test(line));
  if (TIDYING.test(lines[position]!)) return later.length > 0;
  return complaint > position ? complaint > position + 1 : later.length >= MAX_LINES;
}

/** The last telling line decides, as earlier trouble may have been survived. */
function clueAmong(lines: string[], needs?: Clue['needs']): Clue | null {
  const rules = RULES.filter((rule) => !needs || rule.needs === needs);
  const isComplaint = (line: string): boolean =>
    COMPLAINT.test(line) && !HARMLESS.test(line) && !BY_SCHEDULER.test(line);
  const first = lines.findIndex(
    (line, position) => position >= lines.length - MAX_LINES && isComplaint(line),
  );
  const candidates = [...lines.entries()]
    .toReversed()
    .toSorted(([, a], [, b]) => Number(SECOND_HAND.test(a)) - Number(SECOND_HAND.test(b)));
  for (const [position, line] of candidates) {
    if (HARMLESS.test(line)) continue;
    const rule = rules.find(
      ({ pattern, isOftenSurvived }) =>
        pattern.test(line) && !(isOftenSurvived && wasSurvived(lines, position, first)),
    );
    if (!rule) continue;
    const { pattern, title, isOftenSurvived: _isOftenSurvived, ...rest } = rule;
    const subject = pattern.exec(line)!.slice(1).find(Boolean) ?? '';
    return { ...rest, title: title.replace('$1', () => subject), lines: withTraceback(lines, position) };
  }
  if (needs || first < 0) return null;
  return {
    title: 'The program reported an error',
    advice: '',
    lines: lines.slice(first).filter(isComplaint),
  };
}

/** The log of its own to which a failed Snakemake rule wrote, if it has one. */
export function ruleLogIn(tail: string): string | null {
  return failedRuleIn(linesOf(tail))?.log ?? null;
}

export function clueOfRule({ name, heading, printed, log }: FailedRule, ruleLog: string): Clue {
  const own = [...printed, ...linesOf(ruleLog)];
  const clue = clueAmong(own);
  return {
    ...clue,
    title: `Snakemake rule ${name} failed`,
    advice: [clue?.advice && `${clue.title}. ${clue.advice}`, log && `The rule’s own log is ${log}.`]
      .filter(Boolean)
      .join(' '),
    lines: [heading, ...(clue?.advice ? clue.lines : own.slice(-MAX_LINES))],
  };
}

/** With `needs`, only that kind is looked for. `ruleLog` is the end of the file that `ruleLogIn` names. */
export function clueIn(tail: string, needs?: Clue['needs'], ruleLog = ''): Clue | null {
  const lines = linesOf(tail);
  const rule = needs ? null : failedRuleIn(lines);
  return rule ? clueOfRule(rule, ruleLog) : clueAmong(lines, needs);
}
