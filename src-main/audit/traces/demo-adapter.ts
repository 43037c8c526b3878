import type { RuntimeAdapter } from './recorder.ts';

/** The smallest runtime: it counts the prompt's words with one tool, and needs no model. */
export const demoAdapter: RuntimeAdapter<string> = {
  name: 'demo',
  run(prompt, emit) {
    const call = { name: 'count_words', call_id: 'call-1' };
    emit('tool.call', { ...call, arguments: { text: prompt } });
    const words = prompt.split(/\s+/).filter(Boolean).length;
    emit('tool.result', { ...call, status: 'ok', result: { words } });
    const output = `The prompt has ${words} ${words === 1 ? 'word' : 'words'}.`;
    emit('model.message', { message: output });
    return { output };
  },
};
