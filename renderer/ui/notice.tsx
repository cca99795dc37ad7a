import { notifications } from '@mantine/notifications';
import { CircleAlert, Info, TriangleAlert } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { type Failure, toFailure } from '../../shared/model/failure.ts';

const ICONS = { bad: CircleAlert, warn: TriangleAlert, active: Info };

interface NoticeProps {
  tone: keyof typeof ICONS;
  title?: string;
  action?: ReactNode;
  /** Runs the text on after the title, for banners that stay above a view. */
  isCompact?: boolean;
  children?: ReactNode;
}

export function Notice({ tone, title, action, isCompact, children }: NoticeProps): ReactElement {
  const Icon = ICONS[tone];
  return (
    <div
      className="notice"
      data-tone={tone}
      data-compact={isCompact}
      role={tone === 'bad' ? 'alert' : 'status'}
    >
      <Icon size={16} aria-hidden />
      <div className="notice-text">
        {title && <strong>{title}</strong>}
        <div>{children}</div>
      </div>
      {action && <div className="notice-action">{action}</div>}
    </div>
  );
}

/** Our messages put commands in backticks. */
export function WithCode({ text }: { text: string }): ReactElement {
  return (
    <>
      {text
        .split(/`([^`]+)`/)
        .map((part, position) => (position % 2 === 1 ? <code key={position}>{part}</code> : part))}
    </>
  );
}

export function FailureNotice({ failure, action }: { failure: Failure; action?: ReactNode }): ReactElement {
  return (
    <Notice tone="bad" title={failure.message} action={action}>
      <WithCode text={failure.nextStep} />
    </Notice>
  );
}

export function showFailure(error: unknown): void {
  const { message, nextStep } = toFailure(error);
  notifications.show({
    color: 'red',
    title: message,
    message: <WithCode text={nextStep} />,
    autoClose: 12_000,
    closeButtonProps: { 'aria-label': 'Close' },
  });
}

/** For actions that have no form of their own in which to show a failure. */
export function attempt(action: Promise<unknown>): void {
  action.catch(showFailure);
}
