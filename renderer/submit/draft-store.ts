// The open draft. Once changed it is saved as it is typed, until it is submitted or deleted.
import { create } from 'zustand';
import { LOCAL_CLUSTER } from '../../shared/model/cluster.ts';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { randomKey } from '../../shared/model/request.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { api } from '../engine/engine-store.ts';
import { useNavigation } from '../navigation/navigation-store.ts';
import { attempt } from '../ui/notice.tsx';
import { type Draft, draftSchema, titleOf } from './draft.ts';

const SAVE_AFTER_MS = 300;

export type FormTab = 'script' | 'sweep' | 'environment' | 'files' | 'exact';

interface DraftState {
  id: string;
  draft: Draft;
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
/** A sheet can be megabytes long, so it is sent only when it has changed. */
let savedSheet: Draft['sheet'] = null;

export async function saveDraftNow(): Promise<void> {
  clearTimeout(timer);
  const { id, draft, saving } = useDraft.getState();
  if (saving === 'untouched' || saving === 'saved') return;
  const { sheet, ...content } = draft;
  const attachment = sheet === savedSheet ? undefined : { sheet };
  const outcome = await api.saveDraft({ id, title: titleOf(draft), content, attachment }).then(
    () => 'saved' as const,
    () => 'failed' as const,
  );
  const now = useDraft.getState();
  if (now.id === id && outcome === 'saved') savedSheet = sheet;
  if (now.draft === draft) useDraft.setState({ saving: outcome });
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
export function replaceDraft(draft: Draft, savedAs?: string): void {
  void saveDraftNow();
  savedSheet = savedAs ? draft.sheet : null;
  useDraft.setState({
    id: savedAs ?? randomKey(),
    draft,
    saving: savedAs ? 'saved' : 'untouched',
    failure: null,
    tab: 'script',
    hasStarted: true,
  });
}

export function startBlankDraft(): void {
  replaceDraft(draftSchema.parse({ cluster: useDraft.getState().draft.cluster }));
}

export async function openDraft(id: string): Promise<void> {
  await saveDraftNow();
  replaceDraft(draftSchema.parse(await api.readDraft({ id })), id);
}

export async function deleteDraft(id: string): Promise<void> {
  if (id === useDraft.getState().id) {
    useDraft.setState({ saving: 'untouched' });
    startBlankDraft();
  }
  await api.deleteDraft({ id });
}

/** For what the user does in the form, whose failure is shown above it. */
export async function inForm(action: () => Promise<unknown>): Promise<void> {
  useDraft.setState({ failure: null });
  await action().catch((error: unknown) => useDraft.setState({ failure: toFailure(error) }));
}

async function resume(): Promise<void> {
  useDraft.setState({ hasStarted: true });
  chooseCluster(useClusters.getState().clusters.at(-1)?.name ?? LOCAL_CLUSTER);
  const [latest] = await api.listDrafts({});
  if (latest) await openDraft(latest.id);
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
