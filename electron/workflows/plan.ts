// From a workflow and what its working folder holds, to what a run will do. No working folder is changed here.
import { posix, relative, sep } from 'node:path';
import { problem } from '../../shared/model/failure.ts';
import { someOf } from '../../shared/format/words.ts';
import { requestSchema } from '../../shared/model/request.ts';
import { commandLine } from '../../shared/format/shell.ts';
import type { RunOptions } from '../../shared/api/workflows.ts';
import type { Remote } from '../threads/calls.ts';
import { pin } from './delivery.ts';
import { markDetached } from './detach.ts';
import { leftoverNotices, listFiles } from './listing.ts';
import { describeProblem, invalidWorkflow, loadWorkflow } from './load.ts';
import { lastRunIn } from './lock.ts';
import {
  digestOf,
  idsOf,
  listingPlace,
  type PathPattern,
  pathsFor,
  type Place,
  placeOf,
  type Plan,
  refuseManyTasks,
  rowsOf,
  stateFolder,
  type Step,
  type Workflow,
} from './model.ts';
import type { ClusterFacts, PlanningHost } from './planning-host.ts';
import type { ProjectFiles } from './project-files.ts';
import { planProject } from './project-plan.ts';
import { type Decision, decideReuse, type Findings, isAmong, type SignedStep } from './reuse.ts';
import { refuseUnsubmittable, clusterNotices } from './cluster-fit.ts';
import { asArgument, recordPath, scratchPath, type TaskRecords } from './task-records.ts';
import { Uploads } from './uploads.ts';
import { requireWorkflowText } from './workflow-files.ts';
import { WorkingFolder } from './working-folder.ts';
import { suggestion } from '../yaml/source.ts';

type Places = Pick<Plan, 'cluster' | 'computer'>;

async function placeOn(
  host: Remote<PlanningHost>,
  { name, settings }: ClusterFacts,
  project: ProjectFiles,
  workdir?: string,
): Promise<Place> {
  const request = requestSchema.parse({
    script: 'true',
    workdir,
    source: { side: 'computer', folder: project.folder },
  });
  const { workdir: folder } = await host.dryRun(name, request);
  return { cluster: name, folder, lagSeconds: settings.lagSeconds };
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
function settled(step: Step, cluster: ClusterFacts, home: string): Step {
  const fitted = (patterns: PathPattern[]): PathPattern[] =>
    patterns.map((parts) =>
      parts.map((part, at) => (at === 0 && typeof part === 'string' ? atHome(part, home) : part)),
    );
  // Without a scheduler, a job is a process on the login node already.
  const where = step.where === 'login' && !cluster.scheduler.hasQueue ? 'cluster' : step.where;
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

/** The files of tasks that might be reused. */
function filesToCheck(
  workflow: Workflow,
  steps: Step[],
  records: TaskRecords,
  accept: string[],
): Record<'inputs' | 'outputs', Set<string>> {
  const [inputs, outputs] = [new Set<string>(), new Set<string>()];
  for (const step of steps) {
    const own = records.get(step.name);
    if (!own && !isAmong(accept, step)) continue;
    const rows = rowsOf(workflow.sets, step);
    for (const [row, id] of idsOf(workflow.sets, step).entries()) {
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
  const { inputs, outputs } = filesToCheck(workflow, steps, records, accept);
  const [missing, marks] = await Promise.all([folder.missingAmong(outputs), folder.marksOf(inputs)]);
  return { records, missing, marks };
}

function preparationLines(workflow: Workflow, steps: Step[], decisions: Decision[]): string[] {
  const lines = [commandLine(['mkdir', '-p', stateFolder(workflow)])];
  for (const step of steps) {
    const { rewrites } = decisions[workflow.steps.indexOf(step)]!;
    if (rewrites.size > 0)
      lines.push(commandLine(['mkdir', '-p', posix.dirname(recordPath(workflow, step, 'id'))]));
    for (const [id, text] of rewrites) {
      const path = recordPath(workflow, step, id);
      lines.push(commandLine(text === null ? ['rm', '-f', path] : ['jd_write', path, text]));
    }
  }
  return lines;
}

/** Throws, with every line at fault, for a workflow that cannot run. `firstMark` is that of the run to go on from. */
export async function makePlan(
  options: RunOptions,
  host: Remote<PlanningHost>,
  purpose: 'run' | 'dry run',
  firstMark?: number,
): Promise<Plan> {
  const text = requireWorkflowText(options.path);
  const { workflow: written, problems, project } = await loadWorkflow(options.path, text, options.env);
  if (!written)
    throw invalidWorkflow(
      options.path,
      problems.filter(({ severity }) => severity === 'error'),
    );
  refuseUnknownNames(written, options);
  const notices = problems.map((warning) => describeProblem(options.path, warning));

  const cluster = await host.factsOf(options.cluster);
  const isLocal = cluster.settings.connection.kind === 'local';
  const computer = written.steps.some(({ where }) => where === 'computer') ? await host.factsOf(null) : null;
  const workdir = options.workdir ?? (isLocal ? undefined : (written.folder ?? undefined));
  const hasNamedFolder = !isLocal && !workdir;
  if (hasNamedFolder) notices.push(...(await host.lookForFolder(cluster.name, project.folder)));
  const places: Places = {
    cluster: await placeOn(host, cluster, project, workdir),
    computer: computer && (await placeOn(host, computer, project)),
  };
  const isInPlace = isLocal && places.cluster.folder === (await placeOn(host, cluster, project)).folder;
  const clusterOf = ({ where }: Pick<Step, 'where'>): ClusterFacts =>
    (where === 'computer' && computer) || cluster;
  const folderAt = (place: Place): WorkingFolder =>
    new WorkingFolder({ run: (command) => host.run(place.cluster, command) }, place.folder);

  const lastRun = await lastRunIn(
    { run: (command) => host.run(options.cluster, command) },
    { name: written.name, cluster: places.cluster },
  );
  const workflow = {
    ...written,
    steps: written.steps.map((step) => settled(step, cluster, clusterOf(step).home)),
    sets: [...written.sets],
  };
  for (const [number, set] of written.sets.entries()) {
    if (!set.files) continue;
    const pattern = atHome(set.files.pattern, clusterOf(workflow.steps[set.files.step]!).home);
    const folder = folderAt(listingPlace({ ...workflow, ...places }, set.files.step));
    const listed = await listFiles(workflow, { ...set.files, pattern }, folder, isInPlace ? null : project);
    workflow.sets[number] = { ...set, ...listed };
    refuseManyTasks(workflow.sets, workflow.steps);
  }
  const stepsAt = Map.groupBy(workflow.steps, (step) => placeOf(places, step));
  const findings = new Map<Place, Findings>();
  for (const [place, steps] of stepsAt) {
    await digestOtherScripts(folderAt(place), steps, clusterOf(steps[0]!).home);
    findings.set(place, await survey(folderAt(place), workflow, steps, options.accept, notices));
  }

  const { declared, state, changes, histories, delivery } = await planProject({
    ...places,
    isInPlace,
    workflow,
    path: options.path,
    project,
    ours: [
      ...(await host.oursInside(cluster.name, project.folder)),
      ...(isLocal ? [relative(project.folder, places.cluster.folder).replaceAll(sep, '/')] : []),
    ],
    records: new Map(Array.from(findings, ([place, { records }]) => [place, records])),
    folderAt,
    formerUploads: () => host.formerUploads(places.cluster),
    runEnds: new Map(await host.runEnds()),
  });
  const uploads = isInPlace ? null : new Uploads(workflow, project, declared);
  const signed = workflow.steps.map((step): SignedStep => ({
    ...step,
    uploadDigests: uploads && uploads.digests(step),
  }));
  const latest = findings
    .values()
    .flatMap(({ records }) => records.values())
    .flatMap((own) => own.values())
    .reduce((most, { mark }) => Math.max(most, mark), 0);
  // Later than every record, even if the clock has been set back.
  const mark = Math.max(Date.now(), latest + 1);
  const { decisions, sets } = decideReuse({
    ...options,
    name: workflow.name,
    steps: signed,
    sets: workflow.sets,
    findingsOf: (step) => findings.get(placeOf(places, step))!,
    isUploaded: (step, path) => Boolean(uploads?.source(step, path)),
    changes,
    firstMark: firstMark ?? mark,
  });
  const allVersions = new Set(decisions.flatMap(({ versions }) => [...versions]));
  const steps = signed.map((step, number) => {
    const { reused, reusedMarks, reasons, versions } = decisions[number]!;
    const isRelisted = step.set !== null && sets[step.set]!.rows === null;
    return {
      ...step,
      reused,
      reusedMarks,
      reasons,
      isProjectUnchanged: changes.isUnchanged(step, step.command === null ? allVersions : versions),
      isHandedOver: false,
      uploadDigests: isRelisted ? (step.uploadDigests?.slice(0, 1) ?? null) : step.uploadDigests,
    };
  });
  const unchecked = [...new Set(decisions.flatMap((decision) => decision.unchecked))];
  if (unchecked.length > 0)
    notices.push(
      `These inputs are missing or cannot be read, so their steps run again: ${someOf(unchecked)}.`,
    );
  const withheld = uploads?.withheld(state.sent.files) ?? [];
  if (withheld.length > 0)
    notices.push(
      `A step writes into these input folders, so their ignored files are not sent: ${someOf(withheld)}. Name what is needed of them under upload.`,
    );
  const programs = new Set(steps.flatMap(({ scripts }) => scripts.paths));
  const shipment = await delivery?.decide(state, uploads!.needed(steps, sets), programs, mark);
  notices.push(...leftoverNotices(workflow, sets), ...state.notices, ...(shipment?.notices ?? []));

  const preparation = Array.from(stepsAt, ([place, own]) => ({
    place,
    lines: [...changes.linesFor(histories.get(place)!), ...preparationLines(workflow, own, decisions)],
  }));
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
    lastRun,
    hasNamedFolder,
    uploads: shipment
      ? [...shipment.files.map(({ path }) => path), ...shipment.stamps.map(([path]) => path)]
      : [],
    removals: shipment?.removed,
    version: changes.id,
    otherChanges: changes.others(new Map(signed.map((step, number) => [step, decisions[number]!.versions]))),
    projectDigest: state.digest,
    preparation,
    notices,
  };
  notices.push(...clusterNotices(plan, cluster), ...(options.detach ? markDetached(plan, cluster) : []));
  await refuseUnsubmittable(plan, clusterOf, host);
  if (!shipment || purpose === 'dry run') return plan;
  const { files, stamps, before, after, scripts } = shipment;
  const hash = files.length > 0 ? pin(files, project, await host.storeFolder(cluster.name)) : null;
  return { ...plan, delivery: { hash, stamps, before, after, scripts } };
}
