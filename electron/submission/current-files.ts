// A job's script, project, sheet and inputs as they are now, beside what it was given.
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { countOf } from '../../shared/format/ranges.ts';
import { plural } from '../../shared/format/words.ts';
import type { CodeSnapshot, Difference, RerunPlan } from '../../shared/model/code.ts';
import { JobdeckError, problem } from '../../shared/model/failure.ts';
import { nameInFolder } from '../../shared/model/files.ts';
import { PROJECT_FILE } from '../../shared/model/project.ts';
import { type JobRequest, MAX_SCRIPT_BYTES } from '../../shared/model/request.ts';
import { alternativesTo, RESOURCE_FIELDS, RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import { decodeScript, plainScript } from '../../shared/model/script-text.ts';
import { MAX_SHEET_BYTES } from '../../shared/model/sweep.ts';
import { changesBetween } from '../code/manifest.ts';
import type { CodeCluster } from '../code/snapshots.ts';
import { remotePath } from '../jobs/cluster-context.ts';
import { partsToRerun, type RerunChoice } from '../jobs/retry.ts';
import { hasEnded, lastSubmission, partsOf, publicId, tasksOf } from '../jobs/summary.ts';
import type { NewVersion } from '../jobs/versions.ts';
import { normalise } from '../scripts/normalise.ts';
import { readSheet } from '../sheets/sheet.ts';
import type { JobRecord } from '../store/records.ts';
import { readUserFile } from '../store/user-files.ts';
import { computerPath, statHere } from '../transfer/listing.ts';
import { readScriptOn } from './cluster-script.ts';
import { compareSheet } from './current-sheet.ts';
import { scriptFile, scriptInProject, sheetInProject } from './in-snapshot.ts';
import { prepareFirst } from './prepare.ts';

const MAX_FILES_TOLD = 20;
const CHANGE_WORDS = { added: 'is new', changed: 'has changed', removed: 'has been removed' };

export interface Current {
  version: NewVersion;
  plan: RerunPlan;
}

/** Reading them needs the cluster. */
export function hasFilesOnCluster({ source, fileName, code }: JobRequest): boolean {
  return code?.side === 'cluster' || (source?.side === 'cluster' && fileName !== undefined);
}

async function readScriptFile(cluster: CodeCluster, { source }: JobRequest, file: string): Promise<string> {
  if (source?.side === 'cluster') return readScriptOn(cluster, remotePath(cluster, file));
  if (!(await statHere(computerPath(file))))
    throw problem(
      'not-found',
      `The job’s script ${file} is no longer there.`,
      'Put it back, or submit it from its new place as a new job.',
    );
  return decodeScript(await readUserFile(computerPath(file), MAX_SCRIPT_BYTES, 'script'), file);
}

/** Null for one that came from no file, or whose file is as it was then. */
export async function changedScript(cluster: CodeCluster, request: JobRequest): Promise<string | null> {
  const file = scriptFile(request);
  if (!file) return null;
  const script = await readScriptFile(cluster, request, file);
  const known = [request.script, request.source?.original ?? request.script];
  return known.map(plainScript).includes(plainScript(script)) ? null : script;
}

export async function currentSnapshot(
  cluster: CodeCluster,
  { own, fetchedFiles = {} }: JobRecord,
): Promise<CodeSnapshot | undefined> {
  return (
    own?.code &&
    cluster.snapshots.take(cluster, own.request.code!, own.code.place, {
      before: own.code.snapshot.hash,
      fetched: Object.keys(fetchedFiles),
    })
  );
}

class Comparison implements Current {
  readonly version: NewVersion;
  readonly plan: RerunPlan = { differences: [], notes: [], obstacle: null };
  readonly #cluster: CodeCluster;
  readonly #job: JobRecord;
  readonly #request: JobRequest;

  constructor(cluster: CodeCluster, job: JobRecord) {
    const { request, code } = job.own!;
    this.#cluster = cluster;
    this.#job = job;
    this.#request = request;
    this.version = {
      request,
      snapshot: code?.snapshot,
      resources: lastSubmission(job).resources,
      staleInputs: [],
    };
  }

  /** What cannot be read is not known to be the same, and cannot be run. */
  async attempt(subject: string, compare: () => Promise<void>): Promise<void> {
    try {
      await compare();
    } catch (error) {
      if (!(error instanceof JobdeckError)) throw error;
      const { message, nextStep } = error.failure;
      this.plan.notes.push(`Its ${subject} could not be compared. ${message}`);
      this.plan.obstacle ??= `${message} ${nextStep}`;
    }
  }

  async compareScript(): Promise<void> {
    const request = this.#request;
    const script = await changedScript(this.#cluster, request);
    if (script === null) return;
    this.#differs('script', [`${request.fileName} has changed.`]);
    const { original, ...source } = request.source!;
    if (original !== undefined)
      this.plan.notes.push(
        `The job ran ${request.fileName} with edits made in the form. The current code is the file as it is, without them.`,
      );
    this.version.request = { ...this.version.request, script, source };
    this.#followDirectives(request.script, script);
    const [before, after] = [request, this.version.request].map(
      (version) => prepareFirst(this.#cluster, { ...this.#job.own!, request: version }).chunk,
    );
    if (!isDeepStrictEqual(before, after))
      this.plan.obstacle ??=
        'The script now asks for other array tasks than this job has. Submit it as a new job.';
  }

  async compareCode(): Promise<void> {
    const { snapshots } = this.#cluster;
    const [before, after] = [this.version.snapshot, await currentSnapshot(this.#cluster, this.#job)];
    if (!before || !after || before.hash === after.hash) return;
    const all = changesBetween(await snapshots.manifest(before.hash), await snapshots.manifest(after.hash));
    // The script and the rows reach the job by themselves, and are compared by themselves.
    const told = this.plan.differences.map(({ kind }) =>
      kind === 'script'
        ? scriptInProject(this.#cluster, this.#request)
        : sheetInProject(this.#cluster, this.#request),
    );
    const changes = all.filter(({ path }) => !told.includes(path));
    if (changes.some(({ path }) => basename(path) === PROJECT_FILE))
      this.plan.notes.push(
        `A rerun keeps the job’s links, modules and resources. For those of the changed ${PROJECT_FILE}, submit a new job.`,
      );
    if (changes.length === 0 && !hasEnded(this.#job)) {
      this.plan.notes.push(
        'Other tasks are still using the job’s folder, so the files in it stay as they are.',
      );
      return;
    }
    this.version.snapshot = after;
    const more = changes.length - MAX_FILES_TOLD;
    this.#differs('code', [
      ...changes.slice(0, MAX_FILES_TOLD).map(({ path, status }) => `${path} ${CHANGE_WORDS[status]}.`),
      ...(more > 0 ? [`And ${plural(more, 'more file')}.`] : []),
    ]);
    if (!hasEnded(this.#job))
      this.plan.obstacle ??= `Other tasks of ${publicId(this.#job)} have not ended, and its code must not change under them. Wait for them, cancel them, or submit these rows as a new job.`;
  }

  async compareSheet(choice: RerunChoice): Promise<void> {
    const { sweep } = this.#request;
    if (!sweep?.source) return;
    const path = computerPath(sweep.source.path);
    const now = await readSheet(
      await readUserFile(path, MAX_SHEET_BYTES, 'CSV, TSV or xlsx'),
      basename(path),
      {
        name: sweep.source.worksheet,
        how: 'Submit it as a new job.',
      },
    );
    const [chosen, all] = [partsToRerun(this.#job, choice), partsOf(this.#job)].map(tasksOf);
    const change = compareSheet(sweep, now, chosen!, countOf(chosen!) === countOf(all!));
    this.plan.notes.push(...change.notes);
    this.plan.obstacle ??= change.obstacle;
    if (change.differences.length === 0) return;
    this.plan.notes.push(...now.warnings);
    this.#differs('sheet', change.differences);
    this.version.request = { ...this.version.request, sweep: change.sweep };
  }

  async compareInputs(): Promise<void> {
    const { uploaded, inputMarks } = this.#job;
    const inputs = this.#request.files?.inputs ?? [];
    if (!uploaded) return;
    if (!inputMarks) {
      this.#differs('input', [
        'The inputs may have changed. An earlier Jobdeck uploaded them, and kept no checksums.',
      ]);
      this.version.staleInputs = inputs.map(({ from }) => from);
      return;
    }
    const marks = await this.#cluster.snapshots.marksOf(
      this.#cluster,
      inputs,
      Object.keys(this.#job.fetchedFiles ?? {}),
    );
    for (const item of inputs) {
      const name = item.contents ? item.from : nameInFolder(item);
      const replacer = this.#replacerOf(item.from);
      if (replacer)
        this.plan.notes.push(
          `${replacer} has since replaced ${name} on the cluster, so the earlier one is gone.`,
        );
      if (marks[item.from] === null)
        this.plan.notes.push(`The input ${item.from} cannot be read, so the copy on the cluster is used.`);
      else if (marks[item.from] !== inputMarks[item.from]) {
        this.#differs('input', [`${name} has changed.`]);
        this.version.staleInputs.push(item.from);
      }
    }
  }

  /** A directive that has been edited since is a later word than what the job was given beside its script. */
  #followDirectives(old: string, script: string): void {
    const [before, after] = [old, script].map((text) =>
      this.#cluster.scheduler.readScript?.(normalise(text).text),
    );
    const edited = RESOURCE_NAMES.filter(
      (field) =>
        (after?.resources[field] ?? after?.setBy?.[field]) !== undefined &&
        (before?.resources[field] !== after?.resources[field] ||
          before?.setBy?.[field] !== after?.setBy?.[field]),
    );
    const { resources } = this.version;
    const yielding = RESOURCE_NAMES.filter(
      (field) =>
        resources[field] !== undefined &&
        [field, ...alternativesTo(field)].some((one) => edited.includes(one)),
    );
    this.version.resources = {
      ...resources,
      ...Object.fromEntries(yielding.map((field) => [field, undefined])),
    };
    this.#differs(
      'script',
      yielding.map(
        (field) => `Its new directive for ${RESOURCE_FIELDS[field].noun} replaces what the job asked for.`,
      ),
    );
  }

  /** A later job that uploaded another version of the input to the same folder. */
  #replacerOf(from: string): string | undefined {
    const job = this.#job;
    const workdirOf = (one: JobRecord): string | null => lastSubmission(one).description.workdir;
    const last = this.#cluster.repository
      .recent(job.cluster)
      .findLast(
        (other) => other.id > job.id && other.inputMarks?.[from] && workdirOf(other) === workdirOf(job),
      );
    return last && last.inputMarks![from] !== job.inputMarks![from] ? publicId(last) : undefined;
  }

  #differs(kind: Difference['kind'], texts: string[]): void {
    this.plan.differences.push(...texts.map((text) => ({ kind, text })));
  }
}

/** For a job of our own. */
export async function readCurrent(
  cluster: CodeCluster,
  job: JobRecord,
  choice: RerunChoice,
): Promise<Current> {
  const comparison = new Comparison(cluster, job);
  await comparison.attempt('script', () => comparison.compareScript());
  await comparison.attempt('sheet', () => comparison.compareSheet(choice));
  await comparison.attempt('code', () => comparison.compareCode());
  await comparison.attempt('inputs', () => comparison.compareInputs());
  return { version: comparison.version, plan: comparison.plan };
}
