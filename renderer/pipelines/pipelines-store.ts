import { create } from 'zustand';
import type { Pipeline } from '../../shared/model/pipeline.ts';
import { clearFilters } from '../jobs/jobs-store.ts';
import { useNavigation } from '../navigation/navigation-store.ts';

interface PipelinesState {
  pipelines: ReadonlyMap<string, Pipeline>;
  /** It shows beside the job list whenever no job is open, so closing one of its jobs leads back to it. */
  openId: string | null;
}

export const usePipelines = create<PipelinesState>(() => ({ pipelines: new Map(), openId: null }));

useNavigation.subscribe(({ view, cluster }, before) => {
  if (view !== before.view || cluster !== before.cluster) closePipeline();
});

export function replacePipelines(pipelines: Pipeline[]): void {
  usePipelines.setState({ pipelines: new Map(pipelines.map((pipeline) => [pipeline.id, pipeline])) });
}

export function applyPipelineChanges(changed: Pipeline[], removedIds: string[]): void {
  const kept = [...usePipelines.getState().pipelines.values()].filter(({ id }) => !removedIds.includes(id));
  replacePipelines([...kept, ...changed]);
}

export function openPipeline(openId: string): void {
  useNavigation.setState({ openJobId: null });
  usePipelines.setState({ openId });
}

export function closePipeline(): void {
  usePipelines.setState({ openId: null });
}

/** Goes to the job list, with no filter hiding its row. */
export function revealPipeline(id: string): void {
  clearFilters();
  useNavigation.setState({ view: 'jobs', cluster: null });
  openPipeline(id);
}
