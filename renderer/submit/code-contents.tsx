import { Button, Loader } from '@mantine/core';
import { RefreshCw } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { plural } from '../../shared/format/words.ts';
import { type CodePreview, describeAmount, describeCommit } from '../../shared/model/code.ts';
import { MoreFields } from '../ui/form-fields.tsx';
import { WithCode } from '../ui/notice.tsx';
import { useChecks } from './checks-store.ts';
import { useCodePreview } from './code-preview.ts';

/** `lines` are the first of `count`. */
function Listed({ title, lines, count }: { title: string; lines: string[]; count: number }): ReactNode {
  const more = count > lines.length ? [`And ${(count - lines.length).toLocaleString('en')} more.`] : [];
  return (
    count > 0 && (
      <MoreFields title={title} mustShow={false}>
        {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, also by keyboard */}
        <pre className="code-paths" tabIndex={0}>
          {[...lines, ...more].join('\n')}
        </pre>
      </MoreFields>
    )
  );
}

function Contents({ preview }: { preview: CodePreview }): ReactElement {
  const { largest, paths, files, uncommitted, uncommittedCount, ignored, notes } = preview;
  const workdir = useChecks((state) => state.projectFolder && state.workdir);
  return (
    <>
      <dl>
        <dt>Version</dt>
        <dd>{describeCommit(preview)}</dd>
        {largest.length > 0 && <dt>Largest</dt>}
        {largest.length > 0 && (
          <dd className="code-largest">
            {largest.map((part) => (
              <span key={part.path}>
                <code>{part.path}</code> <span className="muted numeric">{describeAmount(part)}</span>
              </span>
            ))}
          </dd>
        )}
        {workdir && <dt>Runs in</dt>}
        {workdir && (
          <dd>
            <code>{workdir}</code>
          </dd>
        )}
      </dl>
      {notes.map((note) => (
        <p key={note} className="muted form-hint">
          <WithCode text={note} />
        </p>
      ))}
      <Listed
        title={plural(uncommittedCount, 'uncommitted change')}
        lines={uncommitted.map(({ status, path }) => `${status.padEnd(8)}${path}`)}
        count={uncommittedCount}
      />
      <Listed title="Left out, as ignored or empty" lines={ignored} count={ignored.length} />
      <Listed title="List of files" lines={paths} count={files} />
    </>
  );
}

export function CodeContents(): ReactNode {
  const { preview, failure, isLoading, look } = useCodePreview();
  if (!look) return null;
  const idle = failure ? 'It cannot be sent as it is' : 'Its files have not been counted';
  return (
    <section className="code-contents" aria-label="What will be sent">
      <header>
        <strong>{preview ? describeAmount(preview) : isLoading ? 'Counting its files…' : idle}</strong>
        <Button
          size="compact-xs"
          variant="default"
          leftSection={isLoading ? <Loader size={12} /> : <RefreshCw size={12} aria-hidden />}
          onClick={look}
        >
          {(preview ?? failure) ? 'Count again' : 'Count'}
        </Button>
      </header>
      {preview && <Contents preview={preview} />}
    </section>
  );
}
