export type FailureCode =
  | 'invalid'
  | 'not-found'
  | 'no-workdir'
  | 'unreachable'
  | 'host-key'
  | 'sign-in'
  | 'shell'
  | 'scheduler'
  | 'refused'
  | 'timeout'
  | 'storage'
  | 'engine-gone'
  | 'internal';

/** Plain data, because thrown errors lose their fields on the way through RPC. */
export interface Failure {
  code: FailureCode;
  message: string;
  nextStep: string;
  /** The input to correct, where one is to blame. */
  field?: string;
  /** The step of the connection check that failed, where the code does not tell. */
  step?: 'reach' | 'host-key' | 'login' | 'shell' | 'scheduler' | 'folder';
}

export type Result<T> = { ok: true; value: T } | { ok: false; failure: Failure };

export class JobdeckError extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export function problem(code: FailureCode, message: string, nextStep: string, field?: string): JobdeckError {
  return new JobdeckError({ code, message, nextStep, ...(field && { field }) });
}

export function atStep(step: Failure['step'], error: unknown): JobdeckError {
  return new JobdeckError({ step, ...toFailure(error) });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that Node and SQLite put on their errors. */
export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

export function toFailure(error: unknown): Failure {
  if (error instanceof JobdeckError) return error.failure;
  return {
    code: 'internal',
    message: `Jobdeck hit an unexpected error: ${messageOf(error)}`,
    nextStep: 'Try again. If it happens again, please report it with this message.',
  };
}
