import { CloseButton, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { Search } from 'lucide-react';
import { type ReactElement, useMemo, useRef } from 'react';
import { FILTER_NAMES, type FilterName } from '../../shared/api/dashboard.ts';
import type { Job } from '../../shared/model/job.ts';
import { FILTERS } from './job-query.ts';
import { useJobs } from './jobs-store.ts';

const SHOWN_WHEN_EMPTY: FilterName[] = ['all', 'running', 'pending', 'succeeded', 'problems'];

interface FilterButtonProps {
  label: string;
  count: number | undefined;
  isChosen: boolean;
  onClick: () => void;
}

export function FilterButton({ label, count, isChosen, onClick }: FilterButtonProps): ReactElement {
  return (
    <button type="button" className="plain-button filter" aria-pressed={isChosen} onClick={onClick}>
      {label} <span className="numeric">{count?.toLocaleString()}</span>
    </button>
  );
}

export function SearchBox({
  label,
  placeholder = 'Search name, id, #tag…',
  value,
  onChange,
}: {
  label: string;
  placeholder?: string;
  value: string;
  onChange: (value: string) => void;
}): ReactElement {
  const input = useRef<HTMLInputElement>(null);
  useHotkeys([
    ['/', () => input.current?.focus()],
    ['mod+F', () => input.current?.focus()],
  ]);
  return (
    <TextInput
      ref={input}
      className="search-box"
      size="xs"
      aria-label={label}
      placeholder={placeholder}
      maxLength={1000}
      leftSection={<Search size={14} aria-hidden />}
      rightSection={value && <CloseButton size="xs" aria-label="Clear search" onClick={() => onChange('')} />}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}

/** `jobs` are those that match the search, so the counts say what each filter would show. */
export function JobFilters({ jobs }: { jobs: Job[] }): ReactElement {
  const filter = useJobs((state) => state.filter);
  const search = useJobs((state) => state.search);
  const counts = useMemo(
    () => FILTER_NAMES.map((name) => ({ name, count: jobs.filter(FILTERS[name].test).length })),
    [jobs],
  );
  return (
    <div className="job-filters">
      {counts
        .filter(({ name, count }) => count > 0 || name === filter || SHOWN_WHEN_EMPTY.includes(name))
        .map(({ name, count }) => (
          <FilterButton
            key={name}
            label={FILTERS[name].label}
            count={count}
            isChosen={name === filter}
            onClick={() => useJobs.setState({ filter: name })}
          />
        ))}
      <SearchBox label="Search jobs" value={search} onChange={(text) => useJobs.setState({ search: text })} />
    </div>
  );
}
