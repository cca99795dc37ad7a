// DAGMan cannot adopt jobs that are already in the queue, and gives a node no id until its parents are done.
// So a child goes in at once, unable to match, and a small DAG with a node for each parent lets it go or removes it.
import { commandLine, quote, withoutComments } from '../../../shared/format/shell.ts';
import type { PlanInput } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { EVENT_LOG, READ_EVENTS } from './events.ts';
import gate from './gate.sh?raw';
import { REMOVAL_REASONS } from './states.ts';
import submitTemplate from './submit-with-gate.sh?raw';

export const NO_GATE = 'DAGMan, which waits for the parents, could not be started';

const DAG = 'parents.dag';
const ASK_AGAIN = 'SCRIPT DEFER 75 5 PRE';

export const GATE_FILES = [
  'gate.sh',
  'child.id',
  'parents.done',
  DAG,
  ...[
    'condor.sub',
    'dagman.log',
    'dagman.out',
    'lib.err',
    'lib.out',
    'metrics',
    'nodes.log',
    'rescue001',
  ].map((ending) => `${DAG}.${ending}`),
];

export function gateFiles({ after }: PlanInput): Record<string, string> {
  const dag = [
    ...after.flatMap(({ schedulerId }, position) => {
      const node = `parent-${position}-job-${schedulerId}`;
      return [
        `JOB ${node} job.sub NOOP`,
        `${ASK_AGAIN} ${node} /bin/bash gate.sh check ${position}`,
        `ABORT-DAG-ON ${node} 1`,
      ];
    }),
    'FINAL verdict job.sub NOOP',
    `${ASK_AGAIN} verdict /bin/bash gate.sh conclude`,
  ];
  const script = [
    `jd_logs=(${commandLine(after.map(({ directory }) => `${directory}/${EVENT_LOG}`))})`,
    `jd_needs=(${commandLine(after.map(({ needs }) => needs))})`,
    `jd_failed=${quote(REMOVAL_REASONS.skipped)}`,
    READ_EVENTS,
    withoutComments(gate),
  ];
  return { [DAG]: `${dag.join('\n')}\n`, 'gate.sh': script.join('\n') };
}

export function submitWithGate({ directory }: PlanInput, submit: string): string {
  return fillShell(submitTemplate, {
    submit,
    directory: quote(directory),
    dag: DAG,
    complaint: quote(`ERROR: ${NO_GATE}`),
  });
}
