// The form controls that all screens share.
import {
  Checkbox,
  Flex,
  RadioCards,
  Select,
  Switch,
  Text,
  TextArea,
  TextField,
} from '@radix-ui/themes';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { GrayButton } from './buttons.tsx';
import { Caption } from './caption.tsx';
import { Row } from './card.tsx';
import { Field } from './field.tsx';
import './inputs.css';

export interface InputProps {
  label: string;
  value: string | undefined;
  onChange(value: string): void;
  hint?: ReactNode;
  problem?: string;
  optional?: boolean;
  placeholder?: string;
  maxLength?: number;
  disabled?: boolean;
  /** More than one makes it a text area. */
  rows?: number;
  secret?: boolean;
  prefix?: string;
  /** A button beside the input. */
  action?: ReactNode;
}

export function Input(props: InputProps): ReactNode {
  const { label, hint, problem, optional, placeholder, disabled, rows, maxLength = 4000 } = props;
  const common = {
    placeholder,
    disabled,
    maxLength,
    value: props.value ?? '',
    onChange: (event: { target: { value: string } }) => props.onChange(event.target.value),
  };
  return (
    <Field label={label} hint={hint} problem={problem} optional={optional}>
      {(control) =>
        rows ? (
          <TextArea {...control} {...common} rows={rows} resize="vertical" dir="auto" />
        ) : (
          <Flex gap="2">
            <TextField.Root
              {...control}
              {...common}
              className="grow"
              type={props.secret ? 'password' : 'text'}
              autoComplete="off"
            >
              {props.prefix && <TextField.Slot>{props.prefix}</TextField.Slot>}
            </TextField.Root>
            {props.action}
          </Flex>
        )
      }
    </Field>
  );
}

export interface Choice<Value extends string> {
  value: Value;
  title: string;
  description: ReactNode;
  icon?: LucideIcon;
}

/** One of a few, each as a card with a line on what it means. */
export function Choices<Value extends string>(props: {
  label: string;
  value: Value | undefined;
  choices: readonly Choice<Value>[];
  onChange(value: Value): void;
}): ReactNode {
  return (
    <RadioCards.Root
      className="choices"
      size="1"
      gap="2"
      columns={String(Math.min(props.choices.length, 3))}
      aria-label={props.label}
      value={props.value ?? ''}
      onValueChange={(value) => props.onChange(value as Value)}
    >
      {props.choices.map(({ value, title, description, icon: Icon }) => (
        <RadioCards.Item key={value} value={value}>
          <span className="choice-title">
            {Icon && <Icon size={15} />}
            {title}
          </span>
          <Caption>{description}</Caption>
        </RadioCards.Item>
      ))}
    </RadioCards.Root>
  );
}

export function Menu<Value extends string>(props: {
  label: string;
  id?: string;
  value: Value;
  options: readonly { value: Value; title: string; disabled?: boolean }[];
  onChange(value: Value): void;
  disabled?: boolean;
}): ReactNode {
  return (
    <Select.Root
      value={props.value}
      disabled={props.disabled}
      onValueChange={(value) => props.onChange(value as Value)}
    >
      <Select.Trigger id={props.id} aria-label={props.label} className="menu-trigger" />
      <Select.Content position="popper" align="end">
        {props.options.map(({ value, title, disabled }) => (
          <Select.Item key={value} value={value} disabled={disabled}>
            {title}
          </Select.Item>
        ))}
      </Select.Content>
    </Select.Root>
  );
}

export function SwitchRow(props: {
  title: string;
  description: ReactNode;
  on: boolean;
  onChange(on: boolean): void;
}): ReactNode {
  return (
    <Row title={props.title} description={props.description}>
      <Switch
        aria-label={props.title}
        checked={props.on}
        onCheckedChange={(on) => props.onChange(on)}
      />
    </Row>
  );
}

export function Tickbox(props: {
  on: boolean;
  onChange(on: boolean): void;
  children: ReactNode;
}): ReactNode {
  return (
    <Text as="label" size="2">
      <Flex as="span" gap="2">
        <Checkbox checked={props.on} onCheckedChange={(on) => props.onChange(on === true)} />
        <span className="grow">{props.children}</span>
      </Flex>
    </Text>
  );
}

/** Any button but a view's main one. It never submits the form that it is in. */
export function QuietButton(props: {
  onClick(): void;
  busy?: boolean;
  disabled?: boolean;
  /** Tells apart buttons with the same words. */
  label?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <GrayButton
      type="button"
      aria-label={props.label}
      loading={props.busy}
      disabled={props.disabled}
      onClick={() => props.onClick()}
    >
      {props.children}
    </GrayButton>
  );
}

/** Enter in any of its inputs submits it. */
export function Form(props: {
  onSubmit(): void;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <form
      className={props.className ?? 'form'}
      onSubmit={(event) => {
        event.preventDefault();
        // A button with no type submits too, and one that copies or cancels must not.
        const { submitter } = event.nativeEvent;
        if (!submitter || submitter.getAttribute('type') === 'submit') props.onSubmit();
      }}
    >
      {props.children}
    </form>
  );
}
