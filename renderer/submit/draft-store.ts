// The open draft. Once changed it is saved as it is typed, until a scheduler has taken its job or it is deleted.
import { create } from 'zustand';
import type { DraftSummary } from '../../shared/api/form.ts';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { randomKey } from '../../shared/model/request.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { useNavigation } from '../navigation/navigation-store.ts';
import { attempt } from '../ui/notice.tsx';
import { forgetUnsaved, isUnsaved, keepToSave, type OpenedDraft, saveAll } from './draft-saving.ts';
import { type Draft, draftSchema, isBlank } from './draft.ts';
import { lateRefusalOf, tellOfRefusal } from './late-refusal.tsx';

const SAVE_AFTER_MS = 300;

export type FormTab = 'script' | 'sweep' | 'environment' | 'files' | 'exact';

interface DraftState extends OpenedDraft {
  saving: 'untouched' | 'pending' | 'saved' | 'failed';
  /** Of the last attempt to open or submit something. */
  failure: Failure | null;
  tab: FormTab;
  /** The form has been shown since the page was loaded. */
  hasStarted: boolean;
}

export const useDraft = create<DraftState>(() => ({
  id: randomKey(),
  draft: draftSchema.parse({ cluster: LOCAL_CLUSTER }),
  saving: 'untouched',
  failure: null,
  tab: 'script',
  hasStarted: false,
}));

let timer: ReturnType<typeof setTimeout> | undefined;

export async function saveDraftNow(): Promise<void> {
  clearTimeout(timer);
  const { id, draft, continues, saving } = useDraft.getState();
  const isDue = saving === 'pending' || saving === 'failed';
  if (isDue) keepToSave({ id, draft, continues });
  await saveAll();
  const now = useDraft.getState();
  if (isDue && now.id === id && now.draft === draft)
    useDraft.setState({ saving: isUnsaved(id) ? 'failed' : 'saved' });
}

addEventListener('pagehide', () => void saveDraftNow());

export function changeDraft(change: Partial<Draft>): void {
  useDraft.setState(({ draft, failure }) => ({
    draft: { ...draft, key: randomKey(), ...change },
    saving: 'pending',
    // The checks follow the typing; what the scheduler said stays to be read.
    failure: failure?.code === 'invalid' ? null : failure,
  }));
  clearTimeout(timer);
  timer = setTimeout(() => void saveDraftNow(), SAVE_AFTER_MS);
}

export function chooseCluster(cluster: string): void {
  const { draft, saving } = useDraft.getState();
  if (cluster === draft.cluster) return;
  useDraft.setState({ failure: null });
  // That alone does not make a draft worth keeping.
  if (saving === 'untouched') useDraft.setState({ draft: { ...draft, cluster, key: randomKey() } });
  else changeDraft({ cluster });
}

/** The draft that was open stays in the list. */
export function replaceDraft(draft: Draft, continues?: OpenedDraft['continues']): void {
  void saveDraftNow();
  useDraft.setState({
    id: randomKey(),
    draft,
    continues,
    saving: continues ? 'saved' : 'untouched',
    failure: null,
    tab: 'script',
    hasStarted: true,
  });
}

export function startBlankDraft(): void {
  replaceDraft(draftSchema.parse({ cluster: useDraft.getState().draft.cluster }));
}

/** A draft whose job was refused opens with that refusal. */
export async function openDraft({ id, job }: Pick<DraftSummary, 'id' | 'job'>): Promise<void> {
  await saveDraftNow();
  const draft = draftSchema.parse(await api.readDraft({ id }));
  // Its job has spent the key.
  replaceDraft(job ? { ...draft, key: randomKey() } : draft, { id, key: draft.key });
  useDraft.setState({ failure: job?.refusal ?? null });
}

export function isOpen(draftId: string): boolean {
  const { id, continues } = useDraft.getState();
  return draftId === id || draftId === continues?.id;
}

export async function deleteOpenDraft(): Promise<void> {
  const { id, continues } = useDraft.getState();
  forgetUnsaved(id);
  useDraft.setState({ saving: 'untouched' });
  startBlankDraft();
  await api.deleteDraft({ id });
  if (continues) await api.deleteDraft({ id: continues.id });
}

/** For what the user does in the form, whose failure is shown above it. */
export async function inForm(action: () => Promise<unknown>): Promise<void> {
  useDraft.setState({ failure: null });
  await action().catch((error: unknown) => useDraft.setState({ failure: toFailure(error) }));
}

/** Brings a draft back if its job is refused while it waits, as for its uploads or the connection. */
export function followSubmitted({ id, title }: Pick<DraftSummary, 'id' | 'title'>, jobId: string): void {
  const bringBack = async (): Promise<void> => {
    const refusal = await lateRefusalOf(jobId);
    // Listing the drafts also clears away those whose jobs were taken.
    const saved = (await api.listDrafts({})).find((other) => other.id === id);
    if (!refusal || !saved) return;
    const open = async (): Promise<void> => {
      if (!isOpen(id)) await openDraft(saved);
      useDraft.setState({ failure: refusal });
    };
    const { saving, draft } = useDraft.getState();
    if (isOpen(id) || (saving === 'untouched' && isBlank(draft))) await open();
    tellOfRefusal(title, () => attempt(open().then(() => useNavigation.setState({ view: 'submit' }))));
  };
  // The draft is still under Drafts, with its refusal.
  bringBack().catch(() => {});
}

async function resume(): Promise<void> {
  useDraft.setState({ hasStarted: true });
  chooseCluster(useClusters.getState().clusters.at(-1)?.name ?? LOCAL_CLUSTER);
  const drafts = await api.listDrafts({});
  for (const draft of drafts) if (draft.job?.isOnItsWay) followSubmitted(draft, draft.job.id);
  const latest = drafts.find(({ job }) => !job?.isOnItsWay);
  if (latest) await openDraft(latest);
}

/** Opens the form with what was last typed, also before a restart. Failing that, the cluster added last is the likeliest. */
export function startNewJob(cluster: string | null): void {
  const show = (): void => {
    if (cluster) chooseCluster(cluster);
    useNavigation.setState({ view: 'submit' });
  };
  if (useDraft.getState().hasStarted) show();
  else attempt(resume().finally(show));
}

export function showTab(tab: FormTab): void {
  useDraft.setState({ tab });
}
