// Why a rule failed that Snakemake ran beside itself, with no job.
import { posix } from 'node:path';
import type { FailureExplanation } from '../../shared/api/diagnosis.ts';
import type { ClusterContext } from '../jobs/cluster-context.ts';
import type { LocalFailure } from '../store/pipeline-store.ts';
import { clueOfRule, lastLines } from './log-clues.ts';
import { readRuleLogs } from './log-ends.ts';

const NO_LOG =
  'The rule has no `log:` file, so what it printed is in Snakemake’s terminal or the head job’s log.';

export async function explainLocalRule(
  cluster: ClusterContext,
  { step, log }: LocalFailure,
  folder: string,
  runLog: string,
): Promise<FailureExplanation> {
  const [{ text, doubt } = { text: '', doubt: NO_LOG }] = await readRuleLogs(
    cluster,
    log ? [[posix.resolve(folder, log), '', runLog]] : [],
  );
  const rule = { name: step, heading: `Error in rule ${step}:`, printed: [], log };
  const { title, advice, lines } = clueOfRule(rule, text);
  const cause = {
    title,
    isGuess: text.trim() !== '',
    advice: [advice, doubt].filter(Boolean).join(' '),
    lines,
    ending: lastLines(text),
  };
  return {
    causes: [{ ...cause, exampleTask: null, tasks: null, count: 1, fix: null, maxParts: null }],
    notice: null,
  };
}
