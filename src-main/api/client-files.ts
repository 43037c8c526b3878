export interface FileType {
  name: string;
  extensions: string[];
}

export const ANY_FILE: FileType = { name: 'All files', extensions: ['*'] };
export const BACKUP_FILE: FileType = { name: 'Toll Harness backup', extensions: ['tollbackup'] };

/** How files pass between the owner and this machine: by dialogs, or by uploads and downloads. */
export interface ClientFiles {
  /** Paths that can be read until the client is closed. Empty if the owner cancels. */
  pick(request: {
    title: string;
    what: 'file' | 'files' | 'folder';
    types?: FileType[];
  }): Promise<string[]>;
  /**
   * The owner gets the file that `write` makes and any that it puts beside it, such as a deal's
   * proof. If they cancel, `write` is not called and the result is null.
   */
  save<Result>(
    request: {
      name: string;
      title?: string;
      types?: FileType[];
      /** Every file that `write` makes for a path, so that none is replaced unasked. */
      written?(path: string): string[];
    },
    write: (path: string) => Promise<Result>,
  ): Promise<Result | null>;
  /** Shows the owner where a file or folder of this machine is. */
  reveal(path: string): void;
}
