// A draft can be days old. This reads its script, sheet and jobdeck.yaml again, so that none is stale unnoticed.
import { create } from 'zustand';
import { type Failure, problem, toFailure } from '../../shared/model/failure.ts';
import { lastName } from '../../shared/model/files.ts';
import { PROJECT_FILE, type ProjectDefaults } from '../../shared/model/project.ts';
import { plainScript } from '../../shared/model/script-text.ts';
import type { Sheet } from '../../shared/model/sweep.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { readableCode } from './code-preview.ts';
import { isCodeAsGiven, withProject } from './draft-project.ts';
import { changeDraft, showTab, useDraft } from './draft-store.ts';
import type { Draft } from './draft.ts';
import { reopenScript } from './opening.ts';

/** Each finding holds what it was compared with, and lapses once the draft has something else. */
interface Findings {
  script: { was: string; now: string | Failure } | null;
  sheet: { was: Draft['sheet']; now: Sheet | Failure; digest: string } | null;
  projectFailure: Failure | null;
}

export interface ChangedFile {
  name: string;
  /** Rejects where the file can no longer be used. */
  take: () => Promise<void>;
  keep: () => void;
}

const NO_FINDINGS: Findings = { script: null, sheet: null, projectFailure: null };

export const useFindings = create<Findings>(() => NO_FINDINGS);

useDraft.subscribe(({ id }, before) => id !== before.id && useFindings.setState(NO_FINDINGS));

const isSame = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

/** Undefined for this computer. */
const clusterOfScript = ({ source, sourceCluster }: Draft): string | undefined =>
  source?.side === 'cluster' ? sourceCluster : undefined;

async function lookAtScript(draft: Draft): Promise<Findings['script']> {
  const { source, fileName, fileScript: was } = draft;
  if (!source || !fileName || was === undefined) return null;
  const [cluster, path] = [clusterOfScript(draft), source.file ?? `${source.folder}/${fileName}`];
  const read = cluster ? api.readClusterScript({ cluster, path }) : api.readComputerScript({ path });
  const now = await read.then(({ script }) => script, toFailure);
  // Of a file that is gone, the form has the only text. One that is no script any more has changed.
  const isChanged = typeof now === 'string' ? plainScript(now) !== plainScript(was) : now.field === 'script';
  return isChanged ? { was, now } : null;
}

async function lookAtSheet({ sweepKind, sheet: was }: Draft): Promise<Findings['sheet']> {
  if (sweepKind !== 'sheet' || !was?.source) return null;
  const { path, worksheet } = was.source;
  const file = await api.readComputerSheet({ path }).catch(() => null);
  if (!file || file.digest === was.declined) return null;
  const now = await api
    .readSheet({ fileName: lastName(path), base64: file.base64, worksheet })
    .catch(toFailure);
  return 'rows' in now && isSame([now.columns, now.rows], [was.columns, was.rows])
    ? null
    : { was, now, digest: file.digest };
}

/** The one above the script, or else the one above the project folder. */
async function projectOf(draft: Draft): Promise<{ project: ProjectDefaults | null; isOfScript: boolean }> {
  const { source, codeCluster } = draft;
  const own = source && (await api.readProject({ cluster: clusterOfScript(draft), folder: source.folder }));
  const folder = readableCode(draft)?.folder;
  if (own || !folder) return { project: own ?? null, isOfScript: Boolean(own) };
  return { project: await api.readProject({ cluster: codeCluster || undefined, folder }), isOfScript: false };
}

/** Its values are only defaults, so they are taken without a question. */
async function followProject(draft: Draft): Promise<Failure | null> {
  if (!draft.usesProject) return null;
  try {
    const { project, isOfScript } = await projectOf(draft);
    const now = useDraft.getState().draft;
    const isCurrent = now.usesProject && now.source === draft.source && now.codeFolder === draft.codeFolder;
    if (isCurrent && !isSame(project, now.project))
      changeDraft(
        withProject(now, project, { cluster: now.cluster, keepsFolder: !isOfScript || !isCodeAsGiven(now) }),
      );
    return null;
  } catch (error) {
    const failure = toFailure(error);
    // A cluster that is out of reach says nothing about the file.
    return failure.code === 'invalid' ? failure : null;
  }
}

let looks = 0;

export async function lookAtFiles({ maySignIn }: { maySignIn: boolean }): Promise<Findings> {
  const look = ++looks;
  const { id, draft } = useDraft.getState();
  const { clusters } = useClusters.getState();
  const mayAsk = (cluster: string | undefined): boolean =>
    !cluster || maySignIn || clusters.some(({ name, link }) => name === cluster && link === 'connected');
  const reachesScript = mayAsk(clusterOfScript(draft));
  const [script, sheet, projectFailure] = await Promise.all([
    reachesScript ? lookAtScript(draft) : null,
    lookAtSheet(draft),
    reachesScript && mayAsk(draft.codeCluster) ? followProject(draft) : null,
  ]);
  const findings = { script, sheet, projectFailure };
  if (look === looks && useDraft.getState().id === id) useFindings.setState(findings);
  return findings;
}

function changedScript(draft: Draft, now: string | Failure): ChangedFile[] {
  const name = draft.fileName!;
  if (typeof now === 'string')
    return now === draft.script
      ? []
      : [{ name, take: () => reopenScript(now), keep: () => changeDraft({ fileScript: now }) }];
  const take = (): Promise<void> => Promise.reject(problem(now.code, now.message, now.nextStep));
  return now.message === draft.keptDespite
    ? []
    : [{ name, take, keep: () => changeDraft({ keptDespite: now.message }) }];
}

export function changedFiles(draft: Draft, { script, sheet }: Findings): ChangedFile[] {
  const files = script && script.was === draft.fileScript ? changedScript(draft, script.now) : [];
  if (sheet?.was && sheet.was === draft.sheet && draft.sweepKind === 'sheet') {
    const { was, now, digest } = sheet;
    const name = lastName(was.source!.path);
    files.push({
      name,
      async take() {
        if (!('rows' in now)) throw problem(now.code, `${name}: ${now.message}`, now.nextStep);
        showTab('sweep');
        changeDraft({ sheet: { ...was, ...now, declined: undefined } });
      },
      keep: () => changeDraft({ sheet: { ...was, declined: digest } }),
    });
  }
  return files;
}

export function doWithoutProject(): void {
  const { draft } = useDraft.getState();
  const keepsFolder = !draft.source || !isCodeAsGiven(draft);
  changeDraft({
    ...withProject(draft, null, { cluster: draft.cluster, keepsFolder }),
    usesProject: false,
  });
}

/** Nothing is submitted that the form has not shown, or that its files have outdated. */
export async function refuseChangedFiles(): Promise<void> {
  const shown = useDraft.getState();
  const findings = await lookAtFiles({ maySignIn: true });
  const { id, draft } = useDraft.getState();
  const refuse = (reason: string, nextStep: string): never => {
    throw problem('invalid', `Not submitted: ${reason}.`, nextStep);
  };
  if (id !== shown.id) refuse('another draft was opened meanwhile', 'The first is under Drafts.');
  const [file] = changedFiles(draft, findings);
  if (file) refuse(`${file.name} has changed`, 'Choose below which version to run.');
  if (findings.projectFailure) refuse(`${PROJECT_FILE} cannot be read`, 'Correct it, or do without it.');
  if (draft.project !== shown.draft.project)
    refuse(`${PROJECT_FILE} has just changed the form’s values`, 'Look them over, and submit again.');
}
