import { Button } from '@mantine/core';
import { Unplug } from 'lucide-react';
import type { ReactElement } from 'react';
import { useDesktop } from '../settings/desktop-store.ts';
import { FailureNotice, Notice, WithCode } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';

/** Says why the page has no engine, and what happens next. */
export function EngineNotice(): ReactElement {
  const engine = useDesktop((status) => status.engine);
  if (!window.jobdeck)
    return (
      <Notice tone="bad" title="This page has lost the Jobdeck engine, and shows the last states it knew.">
        <WithCode text="It keeps trying. If `jobdeck serve` has ended, start it again and open the new address." />
      </Notice>
    );
  if (engine.state === 'failed')
    return <FailureNotice failure={engine.failure} action={<RetryEngineButton />} />;
  return (
    <Notice tone="warn" title="The Jobdeck engine has stopped, and is starting again.">
      Submitted jobs go on. Until it is back, this window shows the last states it knew.
    </Notice>
  );
}

/** Fills a page that has had no snapshot yet. */
export function EnginePlaceholder({ isLost }: { isLost: boolean }): ReactElement {
  const engine = useDesktop((status) => status.engine);
  if (engine.state === 'failed')
    return (
      <Placeholder Icon={Unplug} title={engine.failure.message} text={engine.failure.nextStep}>
        <RetryEngineButton />
      </Placeholder>
    );
  const isStarting = window.jobdeck && engine.state === 'starting';
  if (!isLost || isStarting) return <Placeholder text="Opening your jobs…" />;
  return (
    <Placeholder
      Icon={Unplug}
      title="The Jobdeck engine does not answer"
      text="Start Jobdeck again. In a browser, open the address that it prints."
    />
  );
}

function RetryEngineButton(): ReactElement {
  return (
    <Button variant="default" onClick={() => window.jobdeck?.retryEngine()}>
      Start the engine
    </Button>
  );
}
