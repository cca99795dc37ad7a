import { Button } from '@mantine/core';
import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../shared/failure.ts';
import { Placeholder } from '../ui/placeholder.tsx';

export class CrashScreen extends Component<{ children: ReactNode }, { message: string | null }> {
  override state = { message: null as string | null };

  static getDerivedStateFromError(error: unknown): { message: string } {
    return { message: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.message === null) return this.props.children;
    return (
      <div className="app">
        <Placeholder
          Icon={CircleAlert}
          title="This page ran into an error"
          text={`Your jobs are not affected. ${this.state.message}`}
        >
          <Button onClick={() => location.reload()}>Reload</Button>
        </Placeholder>
      </div>
    );
  }
}
