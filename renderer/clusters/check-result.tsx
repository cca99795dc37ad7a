import './check-result.css';
import { Check, Minus, X } from 'lucide-react';
import { type ReactElement, useEffect, useRef } from 'react';
import { CHECK_STEPS, type ConnectionCheck } from '../../shared/api/connection-check.ts';
import { FailureNotice } from '../ui/notice.tsx';

const LOOKS = {
  passed: { Icon: Check, tone: 'good', word: 'passed' },
  failed: { Icon: X, tone: 'bad', word: 'failed' },
  'not-reached': { Icon: Minus, tone: 'neutral', word: 'not reached' },
};

export function CheckResult({ check: { steps, failure } }: { check: ConnectionCheck }): ReactElement {
  const self = useRef<HTMLDivElement>(null);
  // It appears at the end of a form that may be longer than the window.
  useEffect(() => {
    self.current?.scrollIntoView({ block: 'center' });
  }, []);
  const details = steps.flatMap(({ detail }) => detail ?? []);
  return (
    <div ref={self} className="check-result">
      {steps.length > 0 && (
        <ol aria-label="Connection check">
          {steps.map(({ step, outcome }) => {
            const { Icon, tone, word } = LOOKS[outcome];
            return (
              <li key={step} data-tone={tone} aria-label={`${CHECK_STEPS[step]}: ${word}`}>
                <Icon size={13} strokeWidth={2.6} aria-hidden />
                {CHECK_STEPS[step]}
              </li>
            );
          })}
        </ol>
      )}
      {details.length > 0 && <p className="muted">{details.join(' · ')}</p>}
      {failure && <FailureNotice failure={failure} />}
    </div>
  );
}
