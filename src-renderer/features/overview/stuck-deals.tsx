import { Badge, Flex, Text } from '@radix-ui/themes';
import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { StuckDeal } from '../../../src-shared/market.ts';
import { Card } from '../../components/card.tsx';
import { RelativeTime } from '../../components/relative-time.tsx';
import { StrangerText } from '../../components/stranger-text.tsx';
import { NoticeActions } from '../inbox/notice-actions.tsx';

export default function StuckDeals(props: { agent: AgentSummary; deals: StuckDeal[] }): ReactNode {
  return (
    <Card flush title="Held up">
      {props.deals.map(({ want, round, title, deadline, reason, notice }) => (
        <div key={`${round}:${want}`} className="row">
          <div className="stack grow">
            <div>
              <Flex gap="3" align="center" mb="1">
                <Text weight="medium" className="grow">
                  <StrangerText text={title} lines={1} />
                </Text>
                {deadline && (
                  <Badge color="amber">
                    <span>
                      Due <RelativeTime time={deadline} />
                    </span>
                  </Badge>
                )}
              </Flex>
              <Text as="div" color="gray">
                <StrangerText text={reason} lines={4} />
              </Text>
            </div>
            <NoticeActions agent={props.agent} notice={notice} />
          </div>
        </div>
      ))}
    </Card>
  );
}
