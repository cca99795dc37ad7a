// Follows `.nextflow.log`.
import type { LogFacts } from '../store/pipeline-store.ts';
import { type Claim, isTaskId, numberIn, type RunLog } from './run-log.ts';

/** For awk, which drops all other lines on the cluster. */
export const NEXTFLOW_LINES =
  ' submitted process |Launching `|Run name: |Error executing process|Session aborted|Execution cancelled|Execution complete';

/** Each entry begins with a time, a thread, a level and a class. What tasks print into the log does not. */
const ENTRY = /^\S+ \d\d:\d\d:\d\d\.\d+ \[[^\]]*\] [A-Z]+ +\S+ - (.*)/;

export class NextflowLog implements RunLog {
  readonly claims = new Map<string, Claim>();
  #project: string | null = null;
  #runName: string | null = null;
  #trouble: LogFacts['ending'] = null;
  #ending: LogFacts['ending'] = null;

  take(line: string): void {
    const message = ENTRY.exec(line)?.[1] ?? '';
    const [, task, id, workdir] =
      /^\[\w+\] submitted process (.+) > jobId: (\S+); workDir: (.+)/.exec(message) ?? [];
    const [, project] = /^Launching `([^`]+)`/.exec(message) ?? [];
    const [, runName] = /^(?:Run name: |Launching `[^`]+` \[)([^\]]+)/.exec(message) ?? [];
    const [, failed] = /^Error executing process > '(.+)'/.exec(message) ?? [];
    const [, cause] = /^Session aborted -- Cause: (.*)/.exec(message) ?? [];
    this.#project ??= project ?? null;
    this.#runName ??= runName ?? null;
    if (task) {
      const [, step = task, sample = null] = /^(\S+) \((.*)\)$/.exec(task) ?? [];
      // An array has many samples, and a folder of its own.
      const own = isTaskId(id!) ? { sample: null, workdir: null } : { sample, workdir: workdir! };
      this.claims.set(numberIn(id!), { step, task, ...own });
    } else if (failed) this.#trouble ??= { state: 'failed', reason: `Error in process ${failed}` };
    else if (cause !== undefined)
      this.#ending = this.#trouble ??= /^SIG[A-Z]+$/.test(cause)
        ? { state: 'cancelled', reason: `Nextflow was stopped by ${cause}` }
        : { state: 'failed', reason: cause || 'Nextflow reported an error' };
    else if (message.startsWith('Execution cancelled'))
      this.#trouble ??= { state: 'failed', reason: 'Nextflow stopped early after an error' };
    // It says goodbye after an error too.
    else if (message.includes('Execution complete -- Goodbye'))
      this.#ending = this.#trouble ?? { state: 'succeeded', reason: null };
  }

  facts(): ReturnType<RunLog['facts']> {
    const [project, run] = [this.#project?.replace(/^https?:\/\/[^/]+\//, ''), this.#runName];
    return {
      name: project && run ? `${project} (${run})` : run,
      // Colours may stand between the brackets and the name, but a name that the user chose may be any word.
      mark: run && (/^[a-z]+_[a-z]+$/.test(run) ? run : `[${run}]`),
      planned: [],
      progress: null,
      ending: this.#ending,
    };
  }
}
