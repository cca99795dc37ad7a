// The ways into the form: a script, a sheet, a template, a destination, a job.
import { notifications } from '@mantine/notifications';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import { lastName } from '../../shared/model/files.ts';
import type { Job } from '../../shared/model/job.ts';
import type { ProjectDefaults } from '../../shared/model/project.ts';
import type { JobRequestInput, Resources } from '../../shared/model/request.ts';
import { alternativesTo, overrideResources, RESOURCE_NAMES } from '../../shared/model/resource-fields.ts';
import { decodeScript, refuseLargeScript } from '../../shared/model/script-text.ts';
import {
  portable,
  readTemplateFile,
  refuseLargeTemplate,
  type Template,
} from '../../shared/model/template.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { pickPaths } from '../files/file-picker.tsx';
import { useNavigation } from '../navigation/navigation-store.ts';
import { hasCode, isCodeAsGiven, isFor, withProject } from './draft-project.ts';
import { changeDraft, replaceDraft, showTab, useDraft } from './draft-store.ts';
import { type Draft, draftOf, hasTypedScript, slotOf, typedOf } from './draft.ts';
import { openSheet } from './sheet-store.ts';

function familyOf(cluster: string): string {
  return useClusters.getState().clusters.find(({ name }) => name === cluster)?.scheduler.family ?? '';
}

const bytesOf = async (file: File): Promise<Uint8Array> => new Uint8Array(await file.arrayBuffer());

/** The slots that a script decides, each with the value or the directive that does so. */
async function slotsSetBy(script: string, cluster: string): Promise<Record<string, string>> {
  const { script: reading } = await api.readFields({ cluster, script });
  if (!reading) return {};
  const family = familyOf(cluster);
  const decided = RESOURCE_NAMES.flatMap((field) => {
    const words = reading.isNative && reading.setBy?.[field];
    return words ? [[slotOf(field, family), words] as const] : [];
  });
  return { ...typedOf(reading, family), ...Object.fromEntries(decided) };
}

/** What the script says replaces what was typed before, unless its `earlier` version said the same. */
async function replaceScript(
  { script, earlier = '' }: { script: string; earlier?: string },
  cluster: string,
  further: (draft: Draft) => Partial<Draft>,
): Promise<void> {
  showTab('script');
  const [now, before] = await Promise.all([slotsSetBy(script, cluster), slotsSetBy(earlier, cluster)]);
  const isReplaced = (slot: string): boolean =>
    [slot, ...alternativesTo(slot)].some((one) => one in now && now[one] !== before[one]);
  const { draft, saving } = useDraft.getState();
  const kept = Object.entries(draft.typed).filter(([slot]) => !isReplaced(slot));
  const losesTyping =
    (hasTypedScript(draft) && draft.script !== script) || kept.length < Object.keys(draft.typed).length;
  if (losesTyping && saving !== 'untouched') {
    replaceDraft(draft);
    notifications.show({
      message: 'The form as you had typed it is kept under Drafts.',
      closeButtonProps: { 'aria-label': 'Close' },
    });
  }
  changeDraft({
    script,
    fileScript: script,
    keptDespite: '',
    typed: Object.fromEntries(kept),
    ...further(draft),
  });
}

async function takeScript(
  { script, ...origin }: Pick<Draft, 'script' | 'fileName' | 'source' | 'sourceCluster'>,
  project: ProjectDefaults | null,
): Promise<void> {
  const named = project?.cluster && useClusters.getState().clusters.find(({ name }) => isFor(project, name));
  const cluster = named ? named.name : useDraft.getState().draft.cluster;
  await replaceScript({ script }, cluster, (draft) => ({
    ...origin,
    ...withProject(draft, project, { cluster, keepsFolder: hasCode(draft) && !isCodeAsGiven(draft) }),
    usesProject: true,
    notes: [],
  }));
}

export async function pickScript(cluster: string): Promise<void> {
  const [path] = await pickPaths({ cluster, choose: 'file', title: 'Open a script', confirmLabel: 'Open' });
  if (!path) return;
  const side = cluster === LOCAL_CLUSTER ? 'computer' : 'cluster';
  const { script, folder } = await (side === 'computer'
    ? api.readComputerScript({ path })
    : api.readClusterScript({ cluster, path }));
  const opened = {
    script,
    fileName: lastName(path),
    source: { side, folder },
    sourceCluster: cluster,
  } as const;
  // A faulty jobdeck.yaml does not keep the script shut. The form tells of it for as long as it lasts.
  const project = await api
    .readProject({ cluster: side === 'cluster' ? cluster : undefined, folder })
    .catch(() => null);
  await takeScript(opened, project);
}

/** Takes what the script's file holds now. Its jobdeck.yaml is followed already, or not wanted. */
export async function reopenScript(script: string): Promise<void> {
  const { cluster, fileScript } = useDraft.getState().draft;
  await replaceScript({ script, earlier: fileScript }, cluster, () => ({}));
}

export function openTemplate(
  { name, parameters, request }: Pick<Template, 'name' | 'parameters'> & { request: JobRequestInput },
  {
    cluster = useDraft.getState().draft.cluster,
    values = {},
  }: Partial<Pick<Draft, 'cluster' | 'values'>> = {},
): void {
  replaceDraft({ ...draftOf(cluster, familyOf(cluster), request), parameters, values, template: name });
}

export async function templateIn(file: File): Promise<Template> {
  refuseLargeTemplate(file.size);
  const template = readTemplateFile(await bytesOf(file), file.name);
  return { ...template, request: portable(template.request) };
}

/** A script first, so that a sheet dropped with it ends up in view. */
export async function openDropped(files: File[]): Promise<void> {
  const isSheet = ({ name }: File): boolean => /\.(csv|tsv|xls[xm]?|ods)$/i.test(name);
  const [file, ...moreScripts] = files.filter((dropped) => !isSheet(dropped));
  const [sheet, ...moreSheets] = files.filter(isSheet);
  if (moreScripts.length + moreSheets.length > 0)
    throw problem('invalid', 'A job takes one script and one sheet.', 'Add other files under Files.');
  if (file && /\.json$/i.test(file.name)) openTemplate(await templateIn(file));
  else if (file) {
    refuseLargeScript(file.size);
    const script = decodeScript(await bytesOf(file), file.name);
    await takeScript({ script, fileName: file.name, source: undefined, sourceCluster: '' }, null);
  }
  if (sheet) await openSheet(sheet);
}

/** Spreads an address such as `pbs://server/queue/-l …` over the fields. */
export async function openDestination(text: string): Promise<void> {
  const { family, resources } = await api.readDestination({
    cluster: useDraft.getState().draft.cluster,
    text,
  });
  changeDraft({
    typed: { ...useDraft.getState().draft.typed, queue: '', ...typedOf({ resources }, family) },
  });
}

/** Opens any job, ours or not, as a new draft. Rejects where its script cannot be had. */
export async function openAsDraft(
  { id }: Pick<Job, 'id'>,
  changed: Resources = {},
  tasks?: string,
): Promise<void> {
  const { cluster, request, notes } = await api.copyJob({ id, tasks });
  const resources = overrideResources(request.resources, changed);
  replaceDraft({ ...draftOf(cluster, familyOf(cluster), { ...request, resources }), notes });
  useNavigation.setState({ view: 'submit' });
}
