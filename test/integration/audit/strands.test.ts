import { join } from 'node:path';
import { Agent, Model, type ModelStreamEvent, tool } from '@strands-agents/sdk';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { readTrace, recordRun, strandsAdapter } from '../../../src-main/audit/traces/index.ts';
import { scratchFolder } from '../../support/scratch.ts';

/** Divides 6 by each of its divisors in turn, then says that it is done. */
class ScriptedModel extends Model {
  divisors = [3, 0];

  updateConfig() {}

  getConfig() {
    return { modelId: 'scripted' };
  }

  async *stream(): AsyncGenerator<ModelStreamEvent> {
    const by = this.divisors.shift();
    yield { type: 'modelMessageStartEvent', role: 'assistant' };
    if (by === undefined) {
      yield { type: 'modelContentBlockStartEvent' };
      yield { type: 'modelContentBlockDeltaEvent', delta: { type: 'textDelta', text: 'Done.' } };
    } else {
      yield {
        type: 'modelContentBlockStartEvent',
        start: { type: 'toolUseStart', name: 'divide', toolUseId: `by-${by}` },
      };
      yield {
        type: 'modelContentBlockDeltaEvent',
        delta: { type: 'toolUseInputDelta', input: JSON.stringify({ by }) },
      };
    }
    yield { type: 'modelContentBlockStopEvent' };
    yield { type: 'modelMessageStopEvent', stopReason: by === undefined ? 'endTurn' : 'toolUse' };
  }
}

const divide = tool({
  name: 'divide',
  description: 'Divides 6',
  inputSchema: z.object({ by: z.number() }),
  callback({ by }) {
    if (by === 0) throw new Error('Not by zero');
    return 6 / by;
  },
});

test('a real Strands agent is recorded through its hooks', async () => {
  const agent = new Agent({ model: new ScriptedModel(), tools: [divide], printer: false });
  const path = join(scratchFolder(), 'strands.jsonl');
  const { output, summary } = await recordRun(strandsAdapter(agent), 'Divide', { path });

  expect(output).toBe('Done.');
  expect(summary).toMatchObject({
    runtime: 'strands',
    status: 'succeeded',
    model_messages: 3,
    tool_calls: 2,
    tool_errors: 1,
  });
  const calls = [];
  for await (const { event_type, payload } of readTrace(path))
    if (event_type.startsWith('tool.')) calls.push(payload);
  expect(calls).toMatchObject([
    { name: 'divide', call_id: 'by-3', arguments: { by: 3 } },
    { status: 'ok', call_id: 'by-3', result: [{ text: '2' }] },
    { call_id: 'by-0' },
    { status: 'error', error: 'Not by zero' },
  ]);
});
