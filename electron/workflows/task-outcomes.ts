// Finds out how tasks ended that did not simply succeed, and runs those that belong on the login node.
import { toFailure } from '../../shared/model/failure.ts';
import { isFinal, type JobState } from '../../shared/model/job.ts';
import { indexesIn, type Ranges, subtract } from '../../shared/format/ranges.ts';
import { commandLine, quote } from '../../shared/format/shell.ts';
import { logPath, type ClusterContext } from '../jobs/cluster-context.ts';
import { type Part, partsOf } from '../jobs/summary.ts';
import { fillShell } from '../schedulers/shell-template.ts';
import type { JobRecord } from '../store/records.ts';
import { batchRows, batchScript, logFolder, resourcesOf } from './job-request.ts';
import { type Batch, type Outcome, type Completion, rowsIn } from './journal.ts';
import loginTemplate from './login-step.sh?raw';
import { idsOf, placeOf, type Plan, type RowSet, stateFolder } from './model.ts';
import type { Segment } from './progress.ts';
import endingsTemplate from './read-endings.sh?raw';
import { parseRecords, recordPath, type TaskRecord } from './task-records.ts';

const LOG_TAIL_BYTES = 2000;
const TASKS_PER_COMMAND = 100;
const LOGIN_SECONDS = 600;
export const ONLY_TASK: Ranges = [[1, 1]];

/** What is known of a task before its record has been read. */
interface Ending {
  state: JobState;
  reason: string | null;
  exitCode: number | null;
  /** It was refused before any scheduler had it. */
  isRefused: boolean;
}

const segments = new WeakMap<JobRecord, Segment[]>();

export function segmentsIn(job: JobRecord): Segment[] {
  const known =
    segments.get(job) ??
    partsOf(job).map(({ indexes, status: { state } }): Segment => {
      const isRunning = state === 'running' || state === 'suspended' || state === 'finishing';
      return {
        positions: indexes ?? ONLY_TASK,
        state: state === 'succeeded' ? state : isFinal(state) ? 'ended' : isRunning ? 'running' : 'queued',
      };
    });
  segments.set(job, known);
  return known;
}

function outcomeOf(ending: Ending, record: TaskRecord | undefined): Outcome {
  if (record?.status === 'done')
    return { state: 'succeeded', wasTried: true, mayRetry: false, reason: null, exitCode: 0 };
  if (record?.status === 'skipped')
    return {
      state: 'failed',
      wasTried: false,
      mayRetry: false,
      exitCode: null,
      reason: 'It did not find that the steps that it needs had succeeded',
    };
  const { state, reason, exitCode, isRefused } = ending;
  if (state === 'cancelled' || state === 'skipped')
    return { state, wasTried: record !== undefined, mayRetry: false, reason, exitCode: null };
  // A scheduler's word on time or memory says more than the exit code that follows from it.
  const own =
    record?.status === 'failed' && state !== 'timed_out' && state !== 'out_of_memory' ? record : null;
  return {
    state: 'failed',
    wasTried: record !== undefined || isRefused,
    // One that is `unknown` may still be running.
    mayRetry: !isRefused && (state !== 'unknown' || own !== null),
    reason: own ? own.why || `Exit code ${own.exitCode}` : (reason ?? state.replaceAll('_', ' ')),
    exitCode: own ? (own.why.startsWith('It exited with 0') ? 0 : own.exitCode) : exitCode,
  };
}

/** For tasks that never started. */
export function plainCompletion(batch: Batch, positions: Ranges, ending: Ending): Completion {
  const outcomes = batch.steps.map(() => outcomeOf(ending, undefined));
  return {
    batch: batch.number,
    positions,
    outcomes,
    at: Date.now(),
    host: null,
    logPath: null,
    logTail: null,
  };
}

export function refusalCompletion(batch: Batch, error: unknown): Completion {
  const { message, nextStep } = toFailure(error);
  return plainCompletion(batch, [[1, rowsIn(batch).length]], {
    state: 'failed',
    reason: `${message} ${nextStep}`,
    exitCode: null,
    isRefused: true,
  });
}

export class CompletionReader {
  readonly #plan: Plan;
  readonly #sets: RowSet[];
  readonly #batch: Batch;
  readonly #cluster: ClusterContext;
  readonly #folder: string;

  constructor(plan: Plan, sets: RowSet[], batch: Batch, cluster: ClusterContext) {
    this.#plan = plan;
    this.#sets = sets;
    this.#batch = batch;
    this.#cluster = cluster;
    this.#folder = placeOf(plan, plan.steps[batch.steps[0]!]!).folder;
  }

  /** Reads how some of the job's tasks ended: those that did not succeed, and are not among `completed`. */
  async inspect(job: JobRecord, completed: Ranges): Promise<Completion[]> {
    const ended = partsOf(job)
      .filter(({ status }) => isFinal(status.state) && status.state !== 'succeeded')
      .map((part) => ({ part, positions: subtract(part.indexes ?? ONLY_TASK, completed) }))
      .filter(({ positions }) => positions.length > 0);
    const endingOf = ({ status, submission: { refusal } }: Part): Ending => ({
      ...status,
      ...(refusal && { reason: `${refusal.message} ${refusal.nextStep}` }),
      isRefused: refusal !== null,
    });
    const { tried = [], untried = [] } = Object.groupBy(ended, ({ part: { task, status } }) =>
      task && (status.startedAt !== null || status.state === 'unknown') ? 'tried' : 'untried',
    );
    const tasks = tried
      .flatMap(({ part, positions }) => indexesIn(positions).map((position) => ({ part, position })))
      .slice(0, TASKS_PER_COMMAND)
      .map(({ part, position }) => {
        const task = { ...part.task!, indexes: part.indexes && ([[position, position]] as const) };
        return {
          position,
          ending: endingOf(part),
          host: part.status.hosts,
          log: logPath(this.#cluster, part.submission, task, 'stderr'),
        };
      });
    return [
      ...untried.map(({ part, positions }) => plainCompletion(this.#batch, positions, endingOf(part))),
      ...(await this.#read(tasks)),
    ];
  }

  /** Runs the batch's one task, unless an earlier try has claimed it. It ends with the connection. */
  async runOnLoginNode(): Promise<Completion[]> {
    const [plan, batch] = [this.#plan, this.#batch];
    const steps = batch.steps.map((number) => plan.steps[number]!);
    const { columns, rows } = batchRows(plan, this.#sets, batch);
    const name = `login-${plan.mark}-${batch.number}`;
    const [claim, log] = [
      `${stateFolder(plan)}/${steps[0]!.name}/${name}`,
      `${logFolder(steps[0]!)}/${name}.log`,
    ];
    const timeoutSeconds = resourcesOf(steps, this.#cluster.scheduler.info).walltimeSeconds ?? LOGIN_SECONDS;
    const script = fillShell(loginTemplate, {
      folder: quote(this.#folder),
      folders: commandLine([logFolder(steps[0]!), `${stateFolder(plan)}/${steps[0]!.name}`]),
      claim: quote(claim),
      script: quote(batchScript(plan, this.#sets, batch)),
      variables: commandLine(columns.map((column, at) => `${column}=${rows[0]![at]}`)),
      log: quote(log),
    });
    let ending: Ending = {
      state: 'unknown',
      reason: 'It was cut off when the connection or Jobdeck stopped',
      exitCode: null,
      isRefused: false,
    };
    let host: string | null = null;
    try {
      const { status, stdout, stderr } = await this.#cluster.link.run({
        purpose: `Run ${steps[0]!.name} on the login node`,
        script,
        timeoutSeconds,
      });
      const exitCode = /^exit (\d+)$/m.exec(stdout)?.[1];
      host = stdout.split('\n')[0]!;
      if (status !== 0) ending = { ...ending, state: 'failed', reason: stderr.trim(), isRefused: true };
      else if (exitCode)
        ending = { ...ending, state: 'failed', reason: `Exit code ${exitCode}`, exitCode: Number(exitCode) };
    } catch (error) {
      if (toFailure(error).code !== 'timeout') throw error;
      ending = { ...ending, state: 'timed_out', reason: 'Reached its time limit on the login node' };
    }
    return this.#read([{ position: 1, ending, host, log: `${this.#folder}/${log}` }]);
  }

  async #read(
    tasks: { position: number; ending: Ending; host: string | null; log: string | null }[],
  ): Promise<Completion[]> {
    if (tasks.length === 0) return [];
    const [plan, batch] = [this.#plan, this.#batch];
    const steps = batch.steps.map((number) => plan.steps[number]!);
    const idAt = (position: number): string => idsOf(this.#sets, steps[0]!)[rowsIn(batch)[position - 1]!]!;
    const recordsOf = (id: string): string[] =>
      steps.map((step) => `${this.#folder}/${recordPath(plan, step, id)}`);
    const { stdout } = await this.#cluster.link.run({
      purpose: 'Read how a workflow’s tasks ended',
      script: fillShell(endingsTemplate, {
        tailBytes: LOG_TAIL_BYTES,
        folders: commandLine(recordsOf('')),
        calls: tasks
          .map(({ position, log }) =>
            commandLine(['jd_ending', log ?? '/dev/null', ...recordsOf(idAt(position))]),
          )
          .join('\n'),
      }),
      timeoutSeconds: 120,
      maxBytes: 64 * 1024 * 1024,
    });
    const replies = stdout
      .split('\n')
      .map((line) => line.split(' ').map((word) => Buffer.from(word, 'base64')));
    return tasks.map(({ position, ending, host, log }, at) => {
      const [tail = Buffer.alloc(0), recorded = ''] = replies[at] ?? [];
      const { records } = parseRecords(recorded.toString());
      const outcomes = steps.map(({ name }) => {
        const record = records.get(name)?.get(idAt(position));
        return outcomeOf(
          ending,
          record?.mark === plan.mark && record.batch === batch.number ? record : undefined,
        );
      });
      const logTail =
        tail.length < LOG_TAIL_BYTES ? tail.toString() : tail.toString().replace(/^.*\n(?=.)/, '');
      return {
        batch: batch.number,
        positions: [[position, position]],
        outcomes,
        at: Date.now(),
        host,
        logPath: log,
        logTail,
      };
    });
  }
}
