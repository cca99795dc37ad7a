import type { ReactElement } from 'react';
import { CopyIconButton } from './icon-button.tsx';

export function CodeBlock({ title, text }: { title: string; text: string }): ReactElement {
  return (
    <section className="code-block" aria-label={title}>
      <div>
        <h3>{title}</h3>
        <CopyIconButton text={text} what={title.toLowerCase()} />
      </div>
      <pre>{text}</pre>
    </section>
  );
}
