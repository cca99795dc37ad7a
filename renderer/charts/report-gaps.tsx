import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { describeGap } from '../../shared/model/report-words.ts';
import type { Gap } from '../../shared/model/report.ts';
import { api } from '../engine/engine-store.ts';
import { invalidate } from '../engine/queries.ts';
import { useImports } from '../history/use-history.ts';
import { attempt, Notice } from '../ui/notice.tsx';

/** An import never signs in by itself, but here the user has asked for it. */
async function importAll(gaps: Extract<Gap, { kind: 'not-imported' }>[]): Promise<void> {
  for (const { cluster, days } of gaps) await api.importHistory({ cluster, days });
  try {
    await Promise.all(
      gaps.map(({ cluster }) => api.signIn({ cluster }).then(() => api.refresh({ cluster }))),
    );
  } finally {
    await Promise.all([invalidate('listImports'), invalidate('readReport')]);
  }
}

export function ReportGaps({ gaps }: { gaps: Gap[] }): ReactNode {
  const imports = useImports();
  const progressOf = (gap: Gap): string => {
    if (gap.kind !== 'not-imported') return '';
    const failure = imports.find(({ cluster }) => cluster === gap.cluster)?.failure;
    return failure ? ` The import is failing: ${failure.message}` : gap.isImporting ? ' Importing them…' : '';
  };
  const lacking = gaps.filter((gap) => gap.kind === 'not-imported').filter(({ isImporting }) => !isImporting);
  return (
    gaps.length > 0 && (
      <Notice
        tone="warn"
        title="History is incomplete for these dates, so the hours may be too low"
        action={
          lacking.length > 0 && (
            <Button size="xs" variant="default" onClick={() => attempt(importAll(lacking))}>
              Import these dates
            </Button>
          )
        }
      >
        {gaps.map((gap) => `${describeGap(gap)}${progressOf(gap)}`).join(' ')}
      </Notice>
    )
  );
}
