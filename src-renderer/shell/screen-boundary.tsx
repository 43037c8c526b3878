import { Button } from '@radix-ui/themes';
import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { EmptyState } from '../components/empty-state.tsx';

interface Props {
  /** When this changes, what failed is tried again. */
  resetKey?: unknown;
  children: ReactNode;
}

/** Keeps a fault in one screen from taking the sidebar and the other screens with it. */
export class ScreenBoundary extends Component<Props, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override componentDidUpdate(before: Props): void {
    if (this.state.failed && before.resetKey !== this.props.resetKey)
      this.setState({ failed: false });
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children;
    return (
      <EmptyState
        icon={CircleAlert}
        title="This could not be shown"
        actions={<Button onClick={() => this.setState({ failed: false })}>Try again</Button>}
      >
        Your agents are still running, and nothing they recorded is lost.
      </EmptyState>
    );
  }
}
