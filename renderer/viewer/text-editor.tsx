import { EditorView } from '@codemirror/view';
import { Button } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { useMutation, useQuery } from '@tanstack/react-query';
import { PencilOff } from 'lucide-react';
import { type ReactElement, useEffect, useEffectEvent, useId, useRef, useState } from 'react';
import { toFailure } from '../../shared/model/failure.ts';
import { api } from '../engine/engine-store.ts';
import { failureOf } from '../engine/queries.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { FailureNotice, Notice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { type Draft, draftOf, setDraft, useHasDraft } from './drafts-store.ts';
import { editorState } from './editor-state.ts';
import type { FilePlace } from './file-kinds.ts';

interface EditorProps {
  file: FilePlace;
  /** The draft if there was one, or else the file. */
  opened: Draft;
  readAgain: () => void;
}

function Editor({ file, opened, readAgain }: EditorProps): ReactElement {
  const isUnsaved = useHasDraft(file);
  /** What the file is taken to hold. Its text is not known where an earlier draft was opened. */
  const base = useRef({ version: opened.version, text: isUnsaved ? null : opened.text });
  const typed = useRef(opened.text);
  const keep = (text: string): void => {
    typed.current = text;
    setDraft(file, text === base.current.text ? undefined : { text, version: base.current.version });
  };
  const { mutate, error, isPending, isSuccess } = useMutation({
    // One after another, so that each replaces what the one before has saved.
    scope: { id: useId() },
    mutationFn: async (isForced: boolean) => {
      const text = typed.current;
      const replaces = isForced ? 'anything' : base.current.version;
      base.current = { text, version: (await api.saveText({ ...file, text, replaces })).version };
      // More may have been typed meanwhile.
      keep(typed.current);
    },
  });
  const save = (): void => {
    if (isUnsaved) mutate(false);
  };
  useHotkeys([['mod+S', save]], [], true);

  const parent = useRef<HTMLDivElement>(null);
  const onChange = useEffectEvent(keep);
  useEffect(() => {
    const label = EditorView.contentAttributes.of({ 'aria-label': 'Text of the file', tabindex: '0' });
    const view = new EditorView({
      parent: parent.current!,
      state: editorState(file.path, typed.current, (text) => onChange(text), label),
    });
    view.focus();
    return () => view.destroy();
  }, [file.path]);

  const discard = (): void =>
    confirmFirst({
      title: 'Discard your changes?',
      text: 'The editor will show the file as it is now.',
      confirmLabel: 'Discard my changes',
      action: async () => {
        setDraft(file, undefined);
        readAgain();
      },
    });
  const overwrite = (): void =>
    confirmFirst({
      title: 'Replace the other change?',
      text: `What was written to ${file.path} since you opened it will be lost.`,
      confirmLabel: 'Replace it',
      action: async () => mutate(true),
    });
  const failure = error && toFailure(error);
  return (
    <>
      {failure?.field === 'replaces' ? (
        <Notice
          tone="warn"
          title="The file was changed or removed after you opened it, so nothing was saved."
          action={
            <Button size="xs" variant="default" onClick={overwrite}>
              Save mine anyway…
            </Button>
          }
        >
          Your text is kept here. The Text tab shows the file as it is now.
        </Notice>
      ) : (
        failure && <FailureNotice failure={failure} />
      )}
      <div ref={parent} className="file-editor" />
      <footer>
        <output className="muted">{isUnsaved ? 'Not saved' : isSuccess && 'Saved'}</output>
        <Button size="xs" variant="default" disabled={!isUnsaved || isPending} onClick={discard}>
          Discard…
        </Button>
        <Button size="xs" disabled={!isUnsaved} loading={isPending} onClick={save}>
          Save
        </Button>
      </footer>
    </>
  );
}

export function TextEditor(file: FilePlace): ReactElement {
  const [round, setRound] = useState(0);
  const query = useQuery({
    queryKey: ['editFile', useId(), round],
    queryFn: async () => draftOf(file) ?? api.readText(file),
    // Reading it again behind the editor's back would hide a change made meanwhile.
    staleTime: 'static',
  });
  const failure = failureOf(query);
  if (query.data)
    return <Editor key={round} file={file} opened={query.data} readAgain={() => setRound(round + 1)} />;
  return failure ? (
    <Placeholder Icon={PencilOff} text={`${failure.message} ${failure.nextStep.replaceAll('`', '')}`} />
  ) : (
    <Placeholder />
  );
}
