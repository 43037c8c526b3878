import { Text, type TextProps } from '@radix-ui/themes';
import type { ReactNode } from 'react';

/** Small grey words beside the main ones. */
export function Caption(props: TextProps): ReactNode {
  return <Text size="1" color="gray" {...props} />;
}
