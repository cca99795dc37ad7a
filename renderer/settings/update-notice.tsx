import './settings.css';
import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { useUpdateStatus } from './update-status.ts';

/** One quiet line for the sidebar. A check that failed is told only in the settings. */
export function UpdateNotice(): ReactNode {
  const { data } = useUpdateStatus();
  if (data?.state !== 'available') return null;
  const text = `Version ${data.latest} is available`;
  return (
    <p className="update-notice muted">
      {data.url ? (
        <Anchor inherit href={data.url} target="_blank" rel="noreferrer">
          {text}
        </Anchor>
      ) : (
        text
      )}
    </p>
  );
}
