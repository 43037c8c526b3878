import { CommanderError } from 'commander';
import { messageOf } from '../../src-shared/failure.ts';
import { EXIT, printError } from './output.ts';
import { createProgram } from './program.ts';
import { logFault } from '../system/log.ts';

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    // Commander has already printed its help, version or error line.
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.error;
    return;
  }
  printError(messageOf(error));
  process.exitCode = EXIT.error;
}

// A reader that leaves early, as `head` does, is no fault of ours and must not stop an agent.
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});
process.on('uncaughtException', (error) => {
  logFault('Uncaught in a command', error);
  fail(error);
  process.exit();
});

// Named outright, since Commander would otherwise read the arguments of Electron differently.
createProgram().parseAsync(process.argv.slice(2), { from: 'user' }).catch(fail);
