import { Button, Flex } from '@radix-ui/themes';
import { type ReactNode, useEffect, useRef } from 'react';
import { ProblemNote } from '../../components/note.tsx';
import { Page } from '../../components/page.tsx';
import { Form, QuietButton } from '../../components/inputs.tsx';
import './wizard.css';

export interface StepProps {
  title: string;
  description?: ReactNode;
  /** The verb on the main button. Without one the step has only Back. */
  action?: string;
  onAction(): void;
  /** The words on the other button, where it does not go back. */
  back?: string;
  onBack?(): void;
  busy?: boolean;
  disabled?: boolean;
  /** What went wrong that no field is to blame for. It shows beside the button. */
  failure?: string;
  /** The yes that the main button waits for, kept in view beside it. */
  consent?: ReactNode;
  children: ReactNode;
}

/** One page of the wizard: it scrolls, and its buttons stay in view. */
export function Step(props: StepProps): ReactNode {
  const { busy, disabled, failure } = props;
  const frame = useRef<HTMLDivElement>(null);
  // Leads the keyboard to what needs correcting, or else to the first thing to fill in.
  useEffect(() => {
    if (busy) return;
    const find = (selector: string): HTMLElement | null | undefined =>
      frame.current?.querySelector(selector);
    const isElsewhere = !frame.current?.contains(document.activeElement);
    (find('[aria-invalid="true"]') ?? (isElsewhere ? find('.page') : undefined))?.focus();
  }, [busy]);
  return (
    <div className="fill wizard-step" ref={frame}>
      <Form className="fill" onSubmit={() => !disabled && !busy && props.onAction()}>
        <Page narrow title={props.title} description={props.description}>
          {props.children}
        </Page>
        <div className="wizard-foot">
          <div>
            <ProblemNote problem={failure ? { code: 'setup', message: failure } : undefined} />
            <Flex gap="4" align="center">
              {props.onBack && (
                <QuietButton disabled={busy} onClick={() => props.onBack?.()}>
                  {props.back ?? 'Back'}
                </QuietButton>
              )}
              <Flex flexGrow="1" justify="end">
                {props.consent}
              </Flex>
              {props.action && (
                <Button type="submit" loading={busy} disabled={disabled || busy}>
                  {props.action}
                </Button>
              )}
            </Flex>
          </div>
        </div>
      </Form>
    </div>
  );
}
