// Follows `.nextflow.log`.
import { taskIdIn } from '../../shared/model/job-search.ts';
import type { LogFacts } from '../store/pipeline-store.ts';
import { type ArrayTask, type Claim, numberIn, type RunLog } from './run-log.ts';

/** For awk, which drops all other lines on the cluster. */
export const NEXTFLOW_LINES =
  ' submitted process |Re-submitted process|Task completed|Execution is retried|Launching `|Run name: |Error executing process|Session aborted|Execution cancelled|Execution complete';

/** Each entry begins with a time, a thread, a level and a class. What tasks print into the log does not. */
const ENTRY = /^\S+ \d\d:\d\d:\d\d\.\d+ \[[^\]]*\] [A-Z]+ +\S+ - (.*)/;

const SUBMITTED = /^\[\w+\] submitted process (.+) > jobId: (\S+); workDir: (.+)/;
const COMPLETED =
  /^Task completed > TaskHandler\[jobId: ([^;]+); id: \d+; name: (.+); status: \w+; exit: (\S+); .*workDir: (.+?)(?: started: .*|\])$/;
const RETRY = /^\[(\w\w\/\w{6})\] (?:(Re-submitted process)|.* Execution is retried)/;

/** One go at a task. Many tasks may have one name, but each try has a folder of its own. */
interface Try {
  number: string;
  index: number | null;
  name: string;
  step: string;
  sample: string | null;
}

export class NextflowLog implements RunLog {
  readonly claims = new Map<string, Claim>();
  /** By the start of their folder's hash, as the log's notes give it. */
  readonly #tries = new Map<string, Try>();
  readonly #arrays = new Map<string, Map<number, ArrayTask>>();
  /** Those that Nextflow has said it will retry, and has not yet submitted again. */
  readonly #awaitingRetry: Try[] = [];
  #project: string | null = null;
  #runName: string | null = null;
  #trouble: LogFacts['ending'] = null;
  #ending: LogFacts['ending'] = null;

  take(line: string): void {
    const message = ENTRY.exec(line)?.[1] ?? '';
    if (SUBMITTED.test(message)) return this.#takeSubmission(message);
    if (COMPLETED.test(message)) return this.#takeEnd(message);
    if (RETRY.test(message)) return this.#takeRetry(message);
    const [, project] = /^Launching `([^`]+)`/.exec(message) ?? [];
    const [, runName] = /^(?:Run name: |Launching `[^`]+` \[)([^\]]+)/.exec(message) ?? [];
    const [, failed] = /^Error executing process > '(.+)'/.exec(message) ?? [];
    const [, cause] = /^Session aborted -- Cause: (.*)/.exec(message) ?? [];
    this.#project ??= project ?? null;
    this.#runName ??= runName ?? null;
    if (failed) this.#trouble ??= { state: 'failed', reason: `Error in process ${failed}` };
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

  #noteTry(id: string, name: string, workdir: string): Try {
    const [, step = name, sample = null] = /^(\S+) \((.*)\)$/.exec(name) ?? [];
    // PBS puts its server after the index.
    const index = taskIdIn(id.replace(/\]\..*/, ']'))?.index ?? null;
    const noted = { number: numberIn(id), index, name, step, sample };
    this.#tries.set(workdir.slice(-33, -24), noted);
    return noted;
  }

  #change(number: string, change: Partial<Claim>): void {
    const claim = this.claims.get(number);
    if (claim) this.claims.set(number, { ...claim, ...change });
  }

  #changeTask({ number, index }: Try, change: Partial<ArrayTask>): void {
    const tasks = this.#arrays.get(number) ?? new Map<number, ArrayTask>();
    tasks.set(index!, { ...tasks.get(index!)!, ...change });
    this.#arrays.set(number, tasks);
    this.#change(number, { tasks });
  }

  #takeSubmission(message: string): void {
    const [, name = '', id = '', workdir = ''] = SUBMITTED.exec(message)!;
    const { number, index, step, sample } = this.#noteTry(id, name, workdir);
    // An array has many samples, and a folder of its own.
    const own =
      index === null ? { sample, workdir, log: `${workdir}/.command.log` } : { sample: null, workdir: null };
    this.claims.set(number, { step, task: number, name: `nf-${name}`, ...own });
  }

  #takeEnd(message: string): void {
    const [, id = '', name = '', exit, workdir = ''] = COMPLETED.exec(message)!;
    const ended = this.#noteTry(id, name, workdir);
    if (ended.index === null) return this.#change(ended.number, { fate: 'ended' });
    const outcome = exit === '0' ? 'succeeded' : 'failed';
    this.#changeTask(ended, { sample: ended.sample, log: `${workdir}/.command.log`, outcome });
  }

  #takeRetry(message: string): void {
    const [, hash = '', isResubmission] = RETRY.exec(message)!;
    const [named, awaiting] = [this.#tries.get(hash), this.#awaitingRetry];
    if (!named) return;
    if (!isResubmission) {
      awaiting.push(named);
      if (named.index === null) this.#change(named.number, { fate: 'retried' });
      else if (this.#arrays.get(named.number)?.get(named.index)?.outcome === 'failed')
        this.#changeTask(named, { outcome: 'retried' });
      return;
    }
    // A tag may hold the number of the attempt.
    const earlier =
      awaiting.find(({ name }) => name === named.name) ?? awaiting.find(({ step }) => step === named.step);
    if (!earlier) return;
    awaiting.splice(awaiting.indexOf(earlier), 1);
    if (earlier.index === null)
      this.#change(named.number, { task: this.claims.get(earlier.number)?.task ?? named.number });
    else if (this.#arrays.get(earlier.number)?.get(earlier.index)?.outcome === 'retried')
      this.#changeTask(earlier, { outcome: 'replaced' });
  }
}
