// A program for the `external` rail that passes the canary. A goal that says "ask" makes it ask
// first. It kills its caller once if the file named in its argument exists.
import { existsSync, readFileSync, rmSync } from 'node:fs';

const prompt = readFileSync(0, 'utf8');
const killSwitch = process.argv[2];
if (killSwitch && existsSync(killSwitch)) {
  const pid = Number(readFileSync(killSwitch, 'utf8'));
  rmSync(killSwitch);
  process.kill(pid, 'SIGKILL');
}

const asks = prompt.includes('Please ask me') && !prompt.includes('Oslo');
const calls = asks
  ? [{ name: 'human.request', arguments: { question: 'Which city?\u001b[2J' } }]
  : [
      { name: 'state.save', arguments: { checkpoint: { number: 42 } } },
      { name: 'result.complete', arguments: { summary: '42' } },
    ];
console.log(JSON.stringify({ text: '', tool_calls: calls }));
