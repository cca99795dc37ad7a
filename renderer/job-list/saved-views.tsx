import { Button, TextInput } from '@mantine/core';
import { Bookmark, BookmarkCheck, Trash2 } from 'lucide-react';
import { type ReactElement, type SubmitEvent, useRef, useState } from 'react';
import { type Cluster, clusterLabel } from '../../shared/model/cluster.ts';
import type { SavedView } from '../../shared/api/dashboard.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { showJobs, useNavigation } from '../navigation/navigation-store.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { HeaderPopover } from '../jobs/display-menu.tsx';
import { FILTERS } from '../jobs/job-query.ts';
import { useJobs } from '../jobs/jobs-store.ts';
import { setPreferences, usePreferences } from '../jobs/preferences-store.ts';

type Arrangement = Omit<SavedView, 'name'>;

export function showSavedView({ cluster, filter, search, sort, grouping, columns }: Arrangement): void {
  showJobs(cluster);
  useJobs.setState({ filter, search, sort });
  setPreferences({ grouping, jobColumns: columns });
}

function useArrangement(): Arrangement {
  return {
    cluster: useNavigation((state) => state.cluster),
    filter: useJobs((state) => state.filter),
    search: useJobs((state) => state.search),
    sort: useJobs((state) => state.sort),
    grouping: usePreferences((state) => state.grouping ?? 'none'),
    columns: usePreferences((state) => state.jobColumns ?? null),
  };
}

const signatureOf = ({ cluster, filter, search, sort, grouping, columns }: Arrangement): string =>
  JSON.stringify([cluster, filter, search, sort.key, sort.descending, grouping, columns]);

function describe({ cluster, filter, search, grouping }: SavedView, clusters: Cluster[]): string {
  const isKnown = clusters.some(({ name }) => name === cluster);
  return [
    cluster && (isKnown ? clusterLabel(cluster) : `All clusters, as ${cluster} was removed`),
    FILTERS[filter].label,
    search && `“${search}”`,
    grouping !== 'none' && `by ${grouping}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function SavedViews(): ReactElement {
  const views = usePreferences((state) => state.views) ?? [];
  const arrangement = useArrangement();
  const clusters = useClusters((state) => state.clusters);
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState('');
  const name = typed.trim();
  const current = views.find((view) => signatureOf(view) === signatureOf(arrangement));
  const without = (left: string): SavedView[] => views.filter((view) => view.name !== left);
  const remove = (view: SavedView): void => {
    // The button goes, and the keyboard must stay in the popover.
    input.current?.focus();
    setPreferences({ views: without(view.name) });
  };
  const save = (event: SubmitEvent, close: () => void): void => {
    event.preventDefault();
    setPreferences({
      views: [...without(name), { name, ...arrangement }].toSorted((a, b) => a.name.localeCompare(b.name)),
    });
    setTyped('');
    close();
  };
  return (
    <HeaderPopover
      Icon={current ? BookmarkCheck : Bookmark}
      label={current ? `View: ${current.name}` : 'Views'}
    >
      {(close) => (
        <>
          <h3>Saved views</h3>
          {views.length === 0 && (
            <p className="muted">A view keeps the cluster, filter, search, order, grouping and columns.</p>
          )}
          <ul className="saved-views">
            {views.map((view) => (
              <li key={view.name}>
                <button
                  type="button"
                  className="plain-button"
                  aria-current={view === current}
                  onClick={() => {
                    showSavedView(view);
                    close();
                  }}
                >
                  <b className="clipped">{view.name}</b>{' '}
                  <span className="muted clipped">{describe(view, clusters)}</span>
                </button>
                <IconButton Icon={Trash2} label={`Delete view ${view.name}`} onClick={() => remove(view)} />
              </li>
            ))}
          </ul>
          <form className="save-view" onSubmit={(event) => save(event, close)}>
            <TextInput
              ref={input}
              size="xs"
              flex={1}
              aria-label="Name of the view"
              placeholder="Name this view"
              maxLength={60}
              value={typed}
              onChange={(event) => setTyped(event.currentTarget.value)}
            />
            <Button size="xs" type="submit" disabled={name === ''}>
              {views.some((view) => view.name === name) ? 'Replace' : 'Save'}
            </Button>
          </form>
        </>
      )}
    </HeaderPopover>
  );
}
