export interface Command {
  /** The real path of the only folder that the command can reach. */
  folder: string;
  script: string;
  seconds: number;
  /** How much the command may add to the folder. */
  room: Room;
}

export interface Room {
  bytes: number;
  /** Files and folders. */
  entries: number;
}

/** The limit that ended a command. */
export type Limit =
  | 'time-limit'
  | 'memory-limit'
  | 'output-limit'
  | 'work-limit'
  | 'file-too-large'
  | 'too-many-bytes'
  | 'too-many-files';

export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
  /** False promises that the folder is as it was. */
  mayHaveWritten: boolean;
  limit?: Limit;
}
