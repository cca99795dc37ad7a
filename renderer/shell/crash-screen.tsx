import { Button, Group } from '@mantine/core';
import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../shared/model/failure.ts';
import { saveDraftNow } from '../submit/draft-store.ts';
import { copyDiagnostics, reportPageError } from '../support/diagnostics.ts';
import { Placeholder } from '../ui/placeholder.tsx';

export class CrashScreen extends Component<{ children: ReactNode }, { message: string | null }> {
  override state = { message: null as string | null };

  static getDerivedStateFromError(error: unknown): { message: string } {
    return { message: messageOf(error) };
  }

  override componentDidCatch(error: unknown): void {
    reportPageError(error);
    void saveDraftNow();
  }

  override render(): ReactNode {
    if (this.state.message === null) return this.props.children;
    return (
      <div className="app">
        <Placeholder
          Icon={CircleAlert}
          title="This page ran into an error"
          text={`Your jobs and drafts are not affected. ${this.state.message}`}
        >
          <Group gap="xs">
            <Button onClick={() => location.reload()}>Reload</Button>
            <Button variant="default" onClick={copyDiagnostics}>
              Copy diagnostics
            </Button>
          </Group>
        </Placeholder>
      </div>
    );
  }
}
