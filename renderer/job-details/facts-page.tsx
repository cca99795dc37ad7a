import { SegmentedControl } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import type { Job, JobDetails } from '../../shared/model/job.ts';
import { JobFilesView } from '../files/job-files-view.tsx';
import { JobNotes } from '../jobs/job-notes.tsx';
import { CodePage } from './code-page.tsx';
import { JobFacts } from './job-facts.tsx';
import { PortsView } from './ports-view.tsx';

interface FactsPageProps {
  job: Job;
  details: JobDetails | null;
  showAttempt: (number: number) => void;
}

/** All that is looked up now and then. */
export function FactsPage({ job, details, showAttempt }: FactsPageProps): ReactElement {
  const [part, setPart] = useState('facts');
  const parts = [
    { value: 'facts', label: 'Facts' },
    { value: 'files', label: 'Files' },
    ...(job.origin === 'jobdeck' ? [{ value: 'code', label: job.code ? 'Code' : 'Script' }] : []),
    ...(job.state === 'running' || part === 'ports' ? [{ value: 'ports', label: 'Ports' }] : []),
  ];
  return (
    <>
      <SegmentedControl
        className="page-switch details-parts"
        size="xs"
        aria-label="Details"
        data={parts}
        value={part}
        onChange={setPart}
      />
      {part === 'facts' && <JobFacts job={job} details={details} showLog={showAttempt} />}
      {part === 'facts' && <JobNotes job={job} />}
      {part === 'files' && details && <JobFilesView job={job} request={details.request} />}
      {part === 'code' && details && <CodePage details={details} />}
      {part === 'ports' && <PortsView key={job.state} id={job.id} />}
    </>
  );
}
