import type { Failure } from './failure.ts';
import type { ResourceField } from './request.ts';

/** `error`: the job would be refused, never start, or very likely fail. `info`: already taken care of. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Scripts read this as JSON, so fields may be added but never changed. */
export interface Problem {
  /** From 1, in the script as it was given. Null where no one line is at fault. */
  line: number | null;
  severity: Severity;
  message: string;
  topic: 'text' | 'directive' | 'request' | 'carry-over' | 'folder' | 'scheduler';
  /** The part of the request to correct. */
  field?: ResourceField | (string & {});
  /** The line as it was probably meant. */
  fix?: string;
}

export interface CheckReport {
  problems: Problem[];
  /** The scheduler's dry run; null where none was made. */
  trial: { accepted: boolean; estimatedStartAt: string | null } | null;
  /** Where the job would run, if that is known. */
  workdir?: string;
}

export function failureAsProblem({ message, nextStep, field }: Failure, topic: Problem['topic']): Problem {
  return { line: null, severity: 'error', message: `${message} ${nextStep}`, topic, ...(field && { field }) };
}

/** The gravest first, then by line. */
export function inOrder(problems: Problem[]): Problem[] {
  return problems.toSorted(
    (a, b) =>
      SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || (a.line ?? 0) - (b.line ?? 0),
  );
}
