// The checks that ask the cluster: one look at folders, and the scheduler's dry run.
import { toFailure } from '../../shared/model/failure.ts';
import { type CheckReport, failureAsProblem, type Problem } from '../../shared/model/script-check.ts';
import { commandLine, withoutComments } from '../../shared/format/shell.ts';
import { remotePath, type ClusterContext } from '../jobs/cluster-context.ts';
import { iso } from '../jobs/summary.ts';
import { checkSession } from './check-session.ts';
import type { Prepared } from './prepare.ts';
import { scriptLines } from '../scripts/shell-lines.ts';
import { normalise } from '../scripts/normalise.ts';
import functions from './check-on-cluster.sh?raw';

const MAX_FOLDERS = 20;

/** The folders that the script changes to by their full name, up to where it may start making them. */
function foldersEntered(cluster: ClusterContext, script: string): { line: number; path: string }[] {
  const lines = scriptLines(normalise(script).text);
  const firstMade = lines.findIndex(({ code }) => /\b(mkdir|tar|unzip|rsync|cp|git)\b/.test(code));
  return lines
    .slice(0, firstMade < 0 ? undefined : firstMade)
    .flatMap(({ number, text, code }) => {
      const [, bare, quoted] =
        /^\s*cd\s+(?:(~?\/[\w./+@-]+)|["'](\/[^"'$`\\]+)["'])\s*($|[;|&#])/.exec(text) ?? [];
      const path = bare ?? quoted;
      return path && /^\s*cd/.test(code) ? { line: number, path: remotePath(cluster, path) } : [];
    })
    .slice(0, MAX_FOLDERS);
}

async function missingAmong(cluster: ClusterContext, paths: string[]): Promise<Set<string>> {
  const { stdout } = await cluster.link.run({
    purpose: 'Look for a job’s folders',
    script: withoutComments(functions) + commandLine(['jd_missing', ...paths]),
  });
  return new Set(
    Array.from(stdout.matchAll(/^missing (\d+)$/gm), ([, position]) => paths[Number(position)]!),
  );
}

/** `script` is the original, whose line numbers the user sees. */
export async function checkOnCluster(
  cluster: ClusterContext,
  prepared: Prepared,
  script: string,
): Promise<CheckReport> {
  const { input, workdir, submitFrom } = prepared;
  const { name } = cluster.record;
  const entered = foldersEntered(cluster, script);
  const missing = await missingAmong(cluster, [workdir, submitFrom.path, ...entered.map(({ path }) => path)]);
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

  problems.push(...(await checkSession(cluster, prepared)));

  // A folder that is not there yet must not keep the rest from being tried.
  const query = cluster.scheduler.dryRun?.(
    missing.has(input.workdir) ? { ...input, workdir: cluster.host.home } : input,
  );
  if (!query) return { problems, trial: null };
  try {
    const { refusal, estimatedStartAt, caveat } = await cluster.link.query(query);
    if (caveat && !refusal)
      problems.push({ line: null, severity: 'info', message: caveat, topic: 'scheduler' });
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
