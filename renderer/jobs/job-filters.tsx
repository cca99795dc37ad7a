import { CloseButton, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { Search } from 'lucide-react';
import { type ReactElement, useRef } from 'react';
import type { Job } from '../../shared/job.ts';
import { type FilterName, FILTERS } from './job-query.ts';
import { useJobs } from './jobs-store.ts';

const SHOWN_WHEN_EMPTY: FilterName[] = ['all', 'running', 'pending', 'succeeded', 'problems'];

/** `jobs` are those that match the search, so the counts say what each filter would show. */
export function JobFilters({ jobs }: { jobs: Job[] }): ReactElement {
  const filter = useJobs((state) => state.filter);
  const search = useJobs((state) => state.search);
  const input = useRef<HTMLInputElement>(null);
  useHotkeys([
    ['/', () => input.current?.focus()],
    ['mod+F', () => input.current?.focus()],
  ]);
  return (
    <div className="job-filters">
      {(Object.keys(FILTERS) as FilterName[]).map((name) => {
        const count = jobs.filter(FILTERS[name].test).length;
        return (
          (count > 0 || name === filter || SHOWN_WHEN_EMPTY.includes(name)) && (
            <button
              key={name}
              type="button"
              className="plain-button filter"
              aria-pressed={name === filter}
              onClick={() => useJobs.setState({ filter: name })}
            >
              {FILTERS[name].label} <span className="numeric">{count.toLocaleString()}</span>
            </button>
          )
        );
      })}
      <TextInput
        ref={input}
        size="xs"
        aria-label="Search jobs"
        placeholder="Search name, id, queue…"
        leftSection={<Search size={14} aria-hidden />}
        rightSection={
          search && (
            <CloseButton
              size="xs"
              aria-label="Clear search"
              onClick={() => useJobs.setState({ search: '' })}
            />
          )
        }
        value={search}
        onChange={(event) => useJobs.setState({ search: event.currentTarget.value })}
      />
    </div>
  );
}
