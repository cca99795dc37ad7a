import './code.css';
import { Group, Radio } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactElement } from 'react';
import type { Difference, RerunPlan } from '../../shared/model/code.ts';
import { failureOf } from '../engine/queries.ts';
import { FailureNotice, Notice, WithCode } from '../ui/notice.tsx';
import { showDiff } from './diff-dialog.tsx';

export type CodeChoice = 'same' | 'current';

const KINDS: Record<Difference['kind'], string> = {
  script: 'Script',
  code: 'Code',
  sheet: 'Sheet',
  input: 'Input',
};

interface CodeChooserProps {
  query: UseQueryResult<RerunPlan>;
  /** Of the job, if there is just one. */
  id: string | undefined;
  choice: CodeChoice | null;
  setChoice: (choice: CodeChoice) => void;
}

/** Lists how the files differ from what was submitted, and asks which to run. Neither answer is chosen beforehand. */
export function CodeChooser({ query, id, choice, setChoice }: CodeChooserProps): ReactElement {
  const failure = failureOf(query);
  if (failure) return <FailureNotice failure={failure} />;
  if (!query.data) return <p className="muted">Comparing with the files as they are now…</p>;
  const { differences, notes, obstacle } = query.data;
  const hasLines = differences.some(({ kind }) => kind === 'script' || kind === 'code');
  return (
    <>
      {differences.length > 0 && (
        <section className="code-block" aria-label="What has changed">
          <div>
            <h3>Changed since it was submitted</h3>
            {id && hasLines && (
              <button
                type="button"
                className="plain-button text-link code-link"
                onClick={() => showDiff({ from: id })}
              >
                Show the diff
              </button>
            )}
          </div>
          <ul className="code-list">
            {differences.map(({ kind, text }) => (
              <li key={kind + text}>
                <span className="muted">{KINDS[kind]}</span> {text}
              </li>
            ))}
          </ul>
        </section>
      )}
      {notes.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      {differences.length > 0 && (
        <Radio.Group label="Run it with" value={choice} onChange={(value) => setChoice(value as CodeChoice)}>
          <Group mt={4}>
            <Radio value="same" label="The same code" />
            <Radio value="current" label="The current code" disabled={obstacle !== null} />
          </Group>
          {obstacle && (
            <p className="muted code-obstacle">
              <WithCode text={obstacle} />
            </p>
          )}
        </Radio.Group>
      )}
    </>
  );
}
