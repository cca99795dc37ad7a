import { Stack, TagsInput, Textarea } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { type ReactElement, useMemo, useState } from 'react';
import { MAX_NOTE_LENGTH } from '../../shared/api/dashboard.ts';
import type { Job } from '../../shared/model/job.ts';
import { api } from '../engine/engine-store.ts';
import { attempt } from '../ui/notice.tsx';
import { useJobs } from './jobs-store.ts';

const SAVE_AFTER_MS = 600;

export function TagsField({
  value,
  onChange,
  hint,
}: {
  value: string[];
  onChange: (tags: string[]) => void;
  hint?: string;
}): ReactElement {
  const jobs = useJobs((state) => state.jobs);
  const known = useMemo(
    () => [...new Set([...jobs.values()].flatMap(({ tags }) => tags))].toSorted(),
    [jobs],
  );
  const [typed, setTyped] = useState('');
  return (
    <TagsInput
      label="Tags"
      size="sm"
      placeholder="Add a tag"
      description={hint}
      inputWrapperOrder={['label', 'input', 'description']}
      data-autofocus
      splitChars={[',', ' ']}
      // A list that opened by itself would cover what lies below the field.
      data={typed ? known : []}
      limit={6}
      searchValue={typed}
      onSearchChange={setTyped}
      value={value}
      onChange={onChange}
    />
  );
}

/** Both are saved as they are typed, on this computer alone. */
export function JobNotes({ job }: { job: Job }): ReactElement {
  const ids = [job.id];
  const [tags, setTags] = useState<{ over: Job; typed: string[] } | null>(null);
  const [note, setNote] = useState(job.note ?? '');
  const saveNote = useDebouncedCallback((text: string) => attempt(api.annotateJobs({ ids, note: text })), {
    delay: SAVE_AFTER_MS,
    flushOnUnmount: true,
  });
  // What was typed shows until the engine's answer has replaced the job.
  const shownTags = tags?.over === job ? tags.typed : job.tags;
  const saveTags = (typed: string[]): void => {
    setTags({ over: job, typed });
    const saved = api.annotateJobs({
      ids,
      tags: typed,
      removedTags: shownTags.filter((tag) => !typed.includes(tag)),
    });
    saved.catch(() => setTags(null));
    attempt(saved);
  };
  return (
    <Stack gap="xs" component="section" aria-label="Tags and note" mb="sm">
      <TagsField value={shownTags} onChange={saveTags} />
      <Textarea
        label="Note"
        placeholder="What this run was for"
        autosize
        minRows={1}
        maxRows={8}
        maxLength={MAX_NOTE_LENGTH}
        value={note}
        onChange={({ currentTarget: { value } }) => {
          setNote(value);
          saveNote(value);
        }}
        onBlur={() => saveNote.flush()}
      />
    </Stack>
  );
}
