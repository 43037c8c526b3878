import type { Limit, Room } from './sandbox.ts';

const MIB = 1024 * 1024;

export const TIME_LIMIT_SECONDS = 60;
export const MEMORY_LIMIT_MB = 1024;
export const MAX_OUTPUT_CHARACTERS = 1_000_000;
/** What all of a command's programs may write to pipes and redirections. */
export const MAX_PIPED_BYTES = 100 * MIB;
/** just-bash passes Python a file in one piece, through a buffer of this size. */
export const MAX_PYTHON_BYTES = 8 * MIB;
export const ROOM_PER_COMMAND: Room = { bytes: 100 * MIB, entries: 500 };
export const ROOM_PER_FOLDER: Room = { bytes: 500 * MIB, entries: 5000 };

/** What the model is told: the cause, and what to do about it. */
export function describeLimit(limit: Limit, seconds: number): string {
  switch (limit) {
    case 'time-limit':
      return `The command was stopped after ${seconds} seconds. Look for an endless loop, or do the work in parts.`;
    case 'memory-limit':
      return 'The command was stopped because it ran out of memory. Hold less data at once.';
    case 'output-limit':
      return `The command printed too much: at most ${MAX_OUTPUT_CHARACTERS} characters come back. Print less, or write to a file.`;
    case 'work-limit':
      return 'The command was stopped because it looped, recursed or grew too much; stderr says where. Look for an endless loop. Long computations belong in python3.';
    case 'file-too-large':
      return 'The command was stopped because a file may hold at most 50 MiB.';
    case 'too-many-bytes':
      return `The command was stopped because it filled the folder. A command may add ${ROOM_PER_COMMAND.bytes / MIB} MiB, and the folder may hold ${ROOM_PER_FOLDER.bytes / MIB} MiB. Remove what you do not need with rm.`;
    case 'too-many-files':
      return `The command was stopped because it made too many files. A command may add ${ROOM_PER_COMMAND.entries} files and folders, and the folder may hold ${ROOM_PER_FOLDER.entries}. Remove what you do not need with rm.`;
  }
}
