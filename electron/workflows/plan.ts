// From a workflow and what its working folder holds, to what a run will do. Nothing is changed here.
import { posix } from 'node:path';
import { problem } from '../../shared/failure.ts';
import { someOf } from '../../shared/files.ts';
import { randomKey, requestSchema } from '../../shared/request.ts';
import { commandLine, quote } from '../../shared/shell.ts';
import type { RunOptions } from '../../shared/workflow-contract.ts';
import type { Site } from '../monitor/site.ts';
import { inTurns, type Work } from '../monitor/turns.ts';
import { ownPart, prepareFirst } from '../submission/prepare.ts';
import { WorkingFolder } from './folder-survey.ts';
import { markHandover } from './handover.ts';
import { leftoverNotices, listFiles } from './listing.ts';
import { describeProblem, invalidWorkflow, loadWorkflow } from './load.ts';
import {
  digestOf,
  identify,
  type PathPattern,
  pathsFor,
  type Place,
  placeOf,
  type Plan,
  rowsOf,
  stateFolder,
  type Step,
  type Workflow,
} from './model.ts';
import type { ProjectFiles } from './project-files.ts';
import { type Decision, decideReuse, type Findings, isAmong, type SignedStep } from './reuse.ts';
import { refuseUnsubmittable, siteNotices } from './site-fit.ts';
import { asArgument, recordPath, scratchPath, type TaskRecords } from './task-records.ts';
import { Uploads } from './uploads.ts';
import { suggestion } from './yaml-source.ts';

type Places = Pick<Plan, 'cluster' | 'computer'>;

/** Signs in where that is needed. */
export type Reach = (cluster: string | null) => Promise<Site>;

function placeOn(site: Site, project: ProjectFiles, workdir: string | undefined): Place {
  const request = requestSchema.parse({
    script: 'true',
    workdir,
    source: { side: 'computer', folder: project.folder },
  });
  const { name, settings } = site.record;
  return {
    cluster: name,
    folder: prepareFirst(site, ownPart(site, randomKey(), request)).workdir,
    lagSeconds: settings.lagSeconds,
  };
}

function refuseUnknownNames({ steps }: Workflow, { force, accept, env }: RunOptions): void {
  const names = steps.map(({ name }) => name);
  const step = [...force, ...accept].find((name) => name !== '*' && !names.includes(name));
  if (step !== undefined) throw problem('invalid', `There is no step “${step}”.`, suggestion(step, names));
  const variables = [...new Set(steps.flatMap((other) => Object.keys(other.env)))];
  const variable = Object.keys(env).find((name) => !variables.includes(name));
  if (variable !== undefined)
    throw problem(
      'invalid',
      `The workflow sets no variable “${variable}”.`,
      suggestion(variable, variables) || 'Give it a default under env.',
    );
}

const atHome = (path: string, home: string): string => path.replace(/^~(?=\/)/, () => home);

/** Fits a step to where it runs. */
function settled(step: Step, site: Site, home: string): Step {
  const fitted = (patterns: PathPattern[]): PathPattern[] =>
    patterns.map((pieces) =>
      pieces.map((piece, at) => (at === 0 && typeof piece === 'string' ? atHome(piece, home) : piece)),
    );
  // Without a scheduler, a job is a process on the login node already.
  const where = step.where === 'login' && !site.scheduler.info.hasQueue ? 'cluster' : step.where;
  return { ...step, where, inputs: fitted(step.inputs), outputs: fitted(step.outputs) };
}

/** Adds to each step's digest the scripts that are only where it runs. */
async function digestOtherScripts(folder: WorkingFolder, steps: Step[], home: string): Promise<void> {
  const pathsOf = ({ scripts }: Step): string[] =>
    scripts.others.map((path) => asArgument(atHome(path, home)));
  const marks = await folder.marksOf(new Set(steps.flatMap(pathsOf)));
  for (const step of steps)
    step.scripts = {
      ...step.scripts,
      digest: digestOf([step.scripts.digest, pathsOf(step).map((path) => marks.get(path))]),
    };
}

/** Files are made where the first parent runs. */
export function listingPlace(plan: Places & Pick<Workflow, 'steps'>, number: number): Place {
  const step = plan.steps[number]!;
  return placeOf(plan, plan.steps[step.parents[0]?.step ?? number]!);
}

/** The files of tasks that might be reused. */
function* filesToCheck(
  workflow: Workflow,
  steps: Step[],
  records: TaskRecords,
  accept: string[],
): Work<Record<'inputs' | 'outputs', Set<string>>> {
  const [inputs, outputs] = [new Set<string>(), new Set<string>()];
  for (const step of steps) {
    const own = records.get(step.name);
    const rows = rowsOf(workflow.sets, step);
    const ids = yield* identify(rows);
    if (!own && !isAmong(accept, step)) continue;
    for (const [row, id] of ids.entries()) {
      yield;
      if (own?.get(id)?.status !== 'done' && !isAmong(accept, step)) continue;
      for (const path of pathsFor(step.inputs, rows[row]!)) inputs.add(asArgument(path));
      for (const path of pathsFor(step.outputs, rows[row]!)) outputs.add(asArgument(path));
      if (step.hasScratch) outputs.add(asArgument(scratchPath(workflow, step, id)));
    }
  }
  return { inputs, outputs };
}

async function survey(
  folder: WorkingFolder,
  workflow: Workflow,
  steps: Step[],
  accept: string[],
  notices: string[],
): Promise<Findings> {
  const { records, warnings } = await folder.records(workflow);
  notices.push(...warnings);
  const { inputs, outputs } = await inTurns(filesToCheck(workflow, steps, records, accept));
  const [missing, marks] = await Promise.all([folder.missingAmong(outputs), folder.marksOf(inputs)]);
  return { records, missing, marks };
}

function* preparationLines(workflow: Workflow, steps: Step[], decisions: Decision[]): Work<string[]> {
  const lines = [commandLine(['mkdir', '-p', stateFolder(workflow)])];
  for (const step of steps) {
    const { rewrites } = decisions[workflow.steps.indexOf(step)]!;
    if (rewrites.size > 0)
      lines.push(commandLine(['mkdir', '-p', posix.dirname(recordPath(workflow, step, 'id'))]));
    for (const [id, text] of rewrites) {
      const path = quote(recordPath(workflow, step, id));
      lines.push(text === null ? `rm -f ${path}` : `printf %s ${quote(text)} >${path}`);
      yield;
    }
  }
  return lines;
}

/** Throws, with every line at fault, for a workflow that cannot run. `firstMark` is that of the run to go on from. */
export async function makePlan(
  options: RunOptions,
  text: string,
  reach: Reach,
  firstMark?: number,
): Promise<Plan> {
  const { workflow: written, problems, project } = await loadWorkflow(options.path, text, options.env);
  if (!written)
    throw invalidWorkflow(
      options.path,
      problems.filter(({ severity }) => severity === 'error'),
    );
  refuseUnknownNames(written, options);
  const notices = problems.map((warning) => describeProblem(options.path, warning));

  const site = await reach(options.cluster);
  const isLocal = site.record.settings.connection.kind === 'local';
  const computer = written.steps.some(({ where }) => where === 'computer') ? await reach(null) : null;
  const places: Places = {
    cluster: placeOn(site, project, options.workdir ?? (isLocal ? undefined : (written.folder ?? undefined))),
    computer: computer && placeOn(computer, project, undefined),
  };
  const isInPlace = isLocal && places.cluster.folder === placeOn(site, project, undefined).folder;
  const siteOf = ({ where }: Pick<Step, 'where'>): Site => (where === 'computer' && computer) || site;
  const folderAt = (place: Place): WorkingFolder =>
    new WorkingFolder((place === places.cluster ? site : computer!).link, place.folder);

  const workflow = {
    ...written,
    steps: written.steps.map((step) => settled(step, site, siteOf(step).host.home)),
    sets: [...written.sets],
  };
  for (const [number, set] of written.sets.entries()) {
    if (!set.files) continue;
    const pattern = atHome(set.files.pattern, siteOf(workflow.steps[set.files.step]!).host.home);
    const folder = folderAt(listingPlace({ ...workflow, ...places }, set.files.step));
    const listed = await listFiles(workflow, { ...set.files, pattern }, folder, isInPlace ? null : project);
    workflow.sets[number] = { ...set, ...listed };
  }
  const stepsAt = Map.groupBy(workflow.steps, (step) => placeOf(places, step));
  const findings = new Map<Place, Findings>();
  for (const [place, steps] of stepsAt) {
    await digestOtherScripts(folderAt(place), steps, siteOf(steps[0]!).host.home);
    findings.set(place, await survey(folderAt(place), workflow, steps, options.accept, notices));
  }

  const uploads = isInPlace ? null : await inTurns(Uploads.of(workflow, project));
  const signed: SignedStep[] = [];
  for (const step of workflow.steps)
    signed.push({ ...step, uploadDigests: uploads && (await inTurns(uploads.digests(step))) });
  const latest = findings
    .values()
    .flatMap(({ records }) => records.values())
    .flatMap((own) => own.values())
    .reduce((most, { mark }) => Math.max(most, mark), 0);
  // Later than every record, even if the clock has been set back.
  const mark = Math.max(Date.now(), latest + 1);
  const { decisions, sets } = await inTurns(
    decideReuse({
      ...options,
      name: workflow.name,
      steps: signed,
      sets: workflow.sets,
      findingsOf: (step) => findings.get(placeOf(places, step))!,
      isUploaded: (step, path) => Boolean(uploads?.source(step, path)),
      firstMark: firstMark ?? mark,
    }),
  );
  const steps = signed.map((step, number) => {
    const { reused, reasons } = decisions[number]!;
    const isRelisted = step.set !== null && sets[step.set]!.rows === null;
    return {
      ...step,
      reused,
      reasons,
      isHandedOver: false,
      uploadDigests: isRelisted ? (step.uploadDigests?.slice(0, 1) ?? null) : step.uploadDigests,
    };
  });
  const unchecked = [...new Set(decisions.flatMap((decision) => decision.unchecked))];
  if (unchecked.length > 0)
    notices.push(
      `These inputs are missing or cannot be read, so their steps run again: ${someOf(unchecked)}.`,
    );
  const withheld = uploads ? await inTurns(uploads.withheld()) : [];
  if (withheld.length > 0)
    notices.push(
      `These input folders are not uploaded, as a step writes into them: ${someOf(withheld)}. Name what is needed of them under upload.`,
    );
  notices.push(...leftoverNotices(workflow, sets));

  const preparation: Plan['preparation'] = [];
  for (const [place, own] of stepsAt)
    preparation.push({ place, lines: await inTurns(preparationLines(workflow, own, decisions)) });
  const plan: Plan = {
    ...workflow,
    ...places,
    steps,
    sets,
    options,
    digest: digestOf(text),
    mark,
    firstMark: firstMark ?? mark,
    isInPlace,
    uploads: uploads ? await inTurns(uploads.needed(steps, sets)) : [],
    preparation,
    notices,
  };
  notices.push(...siteNotices(plan, site), ...(options.detach ? markHandover(plan, site) : []));
  refuseUnsubmittable(plan, siteOf);
  return plan;
}
