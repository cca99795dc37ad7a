import type { Failure } from '../model/failure.ts';

export const CHECK_STEPS = {
  reach: 'Reach the host',
  'host-key': 'Host key',
  login: 'Login',
  shell: 'Shell',
  scheduler: 'Scheduler',
  folder: 'Writable folder',
};

export type CheckStep = keyof typeof CHECK_STEPS;

export interface ConnectionCheck {
  steps: { step: CheckStep; outcome: 'passed' | 'failed' | 'not-reached'; detail: string | null }[];
  failure: Failure | null;
}

const SSH_STEPS: readonly CheckStep[] = ['reach', 'host-key', 'login'];

const STEP_OF_CODE: Partial<Record<Failure['code'], CheckStep>> = {
  unreachable: 'reach',
  'host-key': 'host-key',
  'sign-in': 'login',
  shell: 'shell',
  scheduler: 'scheduler',
};

/** The steps run in order, so a failure also tells which ones passed. There are none for a failure outside them. */
export function connectionCheck(
  usesSsh: boolean,
  failure: Failure | null,
  details: Partial<Record<CheckStep, string>> = {},
): ConnectionCheck {
  const steps = (Object.keys(CHECK_STEPS) as CheckStep[]).filter(
    (step) => usesSsh || !SSH_STEPS.includes(step),
  );
  const failedAt = failure
    ? steps.findIndex((step) => step === (failure.step ?? STEP_OF_CODE[failure.code]))
    : steps.length;
  return {
    failure,
    steps: (failedAt < 0 ? [] : steps).map((step, position) => ({
      step,
      outcome: position < failedAt ? 'passed' : position === failedAt ? 'failed' : 'not-reached',
      detail: position < failedAt ? (details[step] ?? null) : null,
    })),
  };
}
