// Finds out how tasks ended that did not simply succeed, and runs those that belong on the login node.
import { toFailure } from '../../shared/failure.ts';
import { isFinal, type JobState } from '../../shared/job.ts';
import { indexesIn, type Ranges, subtract } from '../../shared/ranges.ts';
import { commandLine, quote } from '../../shared/shell.ts';
import { logPath, type Site } from '../monitor/site.ts';
import { type Part, partsOf } from '../monitor/summary.ts';
import { atOnce } from '../monitor/turns.ts';
import type { JobRecord } from '../store/records.ts';
import { batchRows, batchScript, logFolder, resourcesOf } from './job-request.ts';
import { type Batch, type Outcome, type Report, rowsIn } from './journal.ts';
import { idsOf, placeOf, type Plan, type RowSet, stateFolder } from './model.ts';
import type { Segment } from './progress.ts';
import { parseRecords, recordPath, type TaskRecord } from './task-records.ts';

const LOG_TAIL_BYTES = 2000;
const TASKS_PER_COMMAND = 100;
const LOGIN_SECONDS = 600;
export const ONLY_TASK: Ranges = [[1, 1]];

// Listing a folder first refreshes what NFS remembers of it.
const FUNCTIONS = `jd_tell() { log=$1; shift; echo "$(tail -c ${LOG_TAIL_BYTES} "$log" | base64 | tr -d '\\n') $(cat "$@" | base64 | tr -d '\\n')"; } 2>/dev/null`;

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
export function plainReport(batch: Batch, positions: Ranges, ending: Ending): Report {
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

export function refusalReport(batch: Batch, error: unknown): Report {
  const { message, nextStep } = toFailure(error);
  return plainReport(batch, [[1, rowsIn(batch).length]], {
    state: 'failed',
    reason: `${message} ${nextStep}`,
    exitCode: null,
    isRefused: true,
  });
}

export class Reporter {
  readonly #plan: Plan;
  readonly #sets: RowSet[];
  readonly #batch: Batch;
  readonly #site: Site;
  readonly #folder: string;

  constructor(plan: Plan, sets: RowSet[], batch: Batch, site: Site) {
    this.#plan = plan;
    this.#sets = sets;
    this.#batch = batch;
    this.#site = site;
    this.#folder = placeOf(plan, plan.steps[batch.steps[0]!]!).folder;
  }

  /** Reports on some of the job's tasks that have ended without success and are not among `reported`. */
  async inspect(job: JobRecord, reported: Ranges): Promise<Report[]> {
    const ended = partsOf(job)
      .filter(({ status }) => isFinal(status.state) && status.state !== 'succeeded')
      .map((part) => ({ part, positions: subtract(part.indexes ?? ONLY_TASK, reported) }))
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
          log: logPath(this.#site, part.submission, task, 'stderr'),
        };
      });
    return [
      ...untried.map(({ part, positions }) => plainReport(this.#batch, positions, endingOf(part))),
      ...(await this.#read(tasks)),
    ];
  }

  /** Runs the batch's one task, unless an earlier try has claimed it. It ends with the connection. */
  async runOnLoginNode(): Promise<Report[]> {
    const [plan, batch] = [this.#plan, this.#batch];
    const steps = batch.steps.map((number) => plan.steps[number]!);
    const { columns, rows } = batchRows(plan, this.#sets, batch);
    const name = `login-${plan.mark}-${batch.number}`;
    const [claim, log] = [
      `${stateFolder(plan)}/${steps[0]!.name}/${name}`,
      `${logFolder(steps[0]!)}/${name}.log`,
    ];
    const timeoutSeconds = resourcesOf(steps, this.#site.scheduler.info).walltimeSeconds ?? LOGIN_SECONDS;
    const variables = columns.map((column, at) => `${column}=${rows[0]![at]}`);
    const script = [
      'uname -n',
      `cd ${quote(this.#folder)} && ${commandLine(['mkdir', '-p', logFolder(steps[0]!), `${stateFolder(plan)}/${steps[0]!.name}`])} || exit`,
      `mkdir ${quote(claim)} 2>/dev/null || exit 0`,
      `printf %s ${quote(batchScript(plan, this.#sets, batch))} >${quote(`${claim}/script`)} || exit`,
      `${commandLine(['env', ...variables, 'bash', `${claim}/script`])} >${quote(log)} 2>&1`,
      'echo "exit $?"',
    ].join('\n');
    let ending: Ending = {
      state: 'unknown',
      reason: 'It was cut off when the connection or Jobdeck stopped',
      exitCode: null,
      isRefused: false,
    };
    let host: string | null = null;
    try {
      const { status, stdout, stderr } = await this.#site.link.run({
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
  ): Promise<Report[]> {
    if (tasks.length === 0) return [];
    const [plan, batch] = [this.#plan, this.#batch];
    const steps = batch.steps.map((number) => plan.steps[number]!);
    const idAt = (position: number): string => idsOf(this.#sets, steps[0]!)[rowsIn(batch)[position - 1]!]!;
    const recordsOf = (id: string): string[] =>
      steps.map((step) => `${this.#folder}/${recordPath(plan, step, id)}`);
    const { stdout } = await this.#site.link.run({
      purpose: 'Read how a workflow’s tasks ended',
      script: [
        FUNCTIONS,
        `${commandLine(['ls', ...recordsOf('')])} >/dev/null 2>&1`,
        ...tasks.map(({ position, log }) =>
          commandLine(['jd_tell', log ?? '/dev/null', ...recordsOf(idAt(position))]),
        ),
      ].join('\n'),
      timeoutSeconds: 120,
      maxBytes: 64 * 1024 * 1024,
    });
    const answers = stdout
      .split('\n')
      .map((line) => line.split(' ').map((word) => Buffer.from(word, 'base64')));
    return tasks.map(({ position, ending, host, log }, at) => {
      const [tail = Buffer.alloc(0), recorded = ''] = answers[at] ?? [];
      const { records } = atOnce(parseRecords(recorded.toString()));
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
