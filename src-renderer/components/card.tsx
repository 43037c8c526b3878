import { Flex, Heading, Text } from '@radix-ui/themes';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

/** A bordered section. `flush` drops its padding, for rows and tables that reach its edges. */
export function Card(props: {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  flush?: boolean;
  id?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <section className="card" id={props.id} aria-label={props.title} data-flush={props.flush}>
      {props.title && (
        <div className="card-head">
          <div className="grow">
            <Heading as="h2" size="2">
              {props.title}
            </Heading>
            {props.description && (
              <Text as="p" size="2" color="gray" className="measure">
                {props.description}
              </Text>
            )}
          </div>
          {props.actions}
        </div>
      )}
      {props.children && <div className="card-body">{props.children}</div>}
    </section>
  );
}

/** One line of a flush card: words on the left, a control on the right. */
export function Row(props: {
  title: ReactNode;
  description?: ReactNode;
  icon?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="row">
      {props.icon}
      <div className="grow">
        <Text as="div" size="2" weight="medium">
          {props.title}
        </Text>
        {props.description && (
          <Text as="div" size="2" color="gray">
            {props.description}
          </Text>
        )}
      </div>
      <Flex gap="2" align="center" flexShrink="0">
        {props.children}
      </Flex>
    </div>
  );
}

export interface Stat {
  label: string;
  value: ReactNode;
  note?: ReactNode;
}

/** A strip of headline figures. */
export function Stats({ stats }: { stats: Stat[] }): ReactNode {
  return (
    <dl className="card stats">
      {stats.map(({ label, value, note }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="stat-value">{value}</dd>
          {note && <dd className="stat-note">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}

/** Labels and values in two columns. A fact with no value is left out. */
export function Facts({ facts }: { facts: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => value != null && value !== false && value !== '')
        .map(([label, value], index) => (
          <div key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function IconTile(props: { icon: LucideIcon; tone?: string; size?: number }): ReactNode {
  return (
    <span className="icon-tile" data-tone={props.tone}>
      <props.icon size={props.size ?? 18} />
    </span>
  );
}
