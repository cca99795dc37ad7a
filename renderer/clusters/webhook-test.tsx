import './webhook-test.css';
import { Check, Clock, Minus, X } from 'lucide-react';
import type { ReactElement } from 'react';
import { testedPlaces, verdictOf, type WebhookTest } from '../../shared/model/webhook.ts';

const LOOKS = {
  sent: { Icon: Check, tone: 'good' },
  unanswered: { Icon: Clock, tone: 'warn' },
  refused: { Icon: X, tone: 'bad' },
  unreachable: { Icon: X, tone: 'bad' },
  untested: { Icon: Minus, tone: 'neutral' },
  waiting: { Icon: Clock, tone: 'neutral' },
};

export function WebhookTestResult({ test }: { test: WebhookTest }): ReactElement {
  return (
    <section className="webhook-test" aria-live="polite" aria-label="Test of alerts">
      <ul>
        {testedPlaces(test).map(({ place, result, text }) => {
          const { Icon, tone } = LOOKS[result?.outcome ?? 'waiting'];
          return (
            <li key={place} data-tone={tone}>
              <Icon size={13} strokeWidth={2.6} aria-hidden />
              <span>
                <strong>{place}</strong> {text}
              </span>
            </li>
          );
        })}
      </ul>
      <p>{verdictOf(test)}</p>
      <p className="muted">
        Tested {new Date(test.testedAt).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}
      </p>
    </section>
  );
}
