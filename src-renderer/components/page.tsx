import { Flex, Heading, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';

/** A screen of its own, with a title bar. An agent's tab already has one. */
export function Screen(props: {
  title: string;
  badge?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <>
      <header className="title-bar title-bar-ruled">
        <Heading as="h1" size="3" truncate>
          {props.title}
        </Heading>
        {props.badge}
        <Flex ml="auto" gap="2" align="center" flexShrink="0">
          {props.actions}
        </Flex>
      </header>
      {props.children}
    </>
  );
}

/** A scrolling column of sections. `narrow` suits forms. */
export function Page(props: {
  title?: string;
  description?: ReactNode;
  actions?: ReactNode;
  narrow?: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="page" tabIndex={0}>
      <div className="page-column" data-narrow={props.narrow}>
        {props.title && (
          <Flex justify="between" align="start" gap="4">
            <div>
              <Heading as="h2" size="4">
                {props.title}
              </Heading>
              {props.description && (
                <Text as="p" size="2" color="gray" mt="1" className="measure">
                  {props.description}
                </Text>
              )}
            </div>
            <Flex gap="2" align="center" flexShrink="0">
              {props.actions}
            </Flex>
          </Flex>
        )}
        {props.children}
      </div>
    </div>
  );
}
