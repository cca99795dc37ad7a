// The checks that ask the cluster: one look at folders, and the scheduler's dry run.
import { toFailure } from '../../../shared/failure.ts';
import { type CheckReport, failureAsProblem, type Problem } from '../../../shared/script-check.ts';
import { quote } from '../../../shared/shell.ts';
import { remotePath, type Site } from '../../monitor/site.ts';
import { iso } from '../../monitor/summary.ts';
import type { Prepared } from '../prepare.ts';
import { scriptLines } from '../shell-lines.ts';
import { tidy } from '../tidy.ts';

const MAX_FOLDERS = 20;

/** The folders that the script changes to by their full name, up to where it may start making them. */
function foldersEntered(site: Site, script: string): { line: number; path: string }[] {
  const lines = scriptLines(tidy(script).text);
  const firstMade = lines.findIndex(({ code }) => /\b(mkdir|tar|unzip|rsync|cp|git)\b/.test(code));
  return lines
    .slice(0, firstMade < 0 ? undefined : firstMade)
    .flatMap(({ number, text, code }) => {
      const [, bare, quoted] =
        /^\s*cd\s+(?:(~?\/[\w./+@-]+)|["'](\/[^"'$`\\]+)["'])\s*($|[;|&#])/.exec(text) ?? [];
      const path = bare ?? quoted;
      return path && /^\s*cd/.test(code) ? { line: number, path: remotePath(site, path) } : [];
    })
    .slice(0, MAX_FOLDERS);
}

async function missingAmong(site: Site, paths: string[]): Promise<Set<string>> {
  const { stdout } = await site.link.run({
    purpose: 'Look for a job’s folders',
    script: paths
      .map((path, position) => `(cd ${quote(path)}) 2>/dev/null || echo missing ${position}`)
      .join('\n'),
  });
  return new Set(
    Array.from(stdout.matchAll(/^missing (\d+)$/gm), ([, position]) => paths[Number(position)]!),
  );
}

/** `script` is the original, whose line numbers the user sees. */
export async function checkOnCluster(site: Site, prepared: Prepared, script: string): Promise<CheckReport> {
  const { input, workdir, submitFrom } = prepared;
  const { name } = site.record;
  const entered = foldersEntered(site, script);
  const missing = await missingAmong(site, [workdir, submitFrom.path, ...entered.map(({ path }) => path)]);
  const isCreated = input.request.createWorkdir || (submitFrom.create && submitFrom.path === workdir);
  const problems = entered
    .filter(({ path }) => missing.has(path))
    .map(({ line, path }): Problem => ({
      line,
      severity: 'warning',
      message: `The folder ${path} does not exist on the login node of ${name}, or is closed to you.`,
      topic: 'folder',
    }));
  if (missing.has(workdir) && !isCreated) {
    const message = `The working folder ${workdir} does not exist on ${name}, or is closed to you. Create it, or choose another.`;
    problems.push({ line: null, severity: 'error', message, topic: 'folder', field: 'workdir' });
  }

  // A folder that is not there yet must not keep the rest from being tried.
  const query = site.scheduler.trial?.(
    missing.has(input.workdir) ? { ...input, workdir: site.host.home } : input,
  );
  if (!query) return { problems, trial: null };
  try {
    const { refusal, estimatedStartAt } = await site.link.query(query);
    return {
      problems: refusal ? [...problems, failureAsProblem(refusal, 'scheduler')] : problems,
      trial: { accepted: !refusal, estimatedStartAt: iso(estimatedStartAt) },
    };
  } catch (error) {
    const message = `The dry run gave no answer. ${toFailure(error).message}`;
    return {
      problems: [...problems, { line: null, severity: 'warning', message, topic: 'scheduler' }],
      trial: null,
    };
  }
}
