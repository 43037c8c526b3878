import {
  dialog,
  type FileFilter,
  type MessageBoxOptions,
  type OpenDialogOptions,
  type SaveDialogOptions,
} from 'electron';
import type { MainWindow } from './main-window.ts';

const ANY_FILE = { name: 'All files', extensions: ['*'] };

/** The system's own dialogs. A path is chosen here by the owner, and never named by the window. */
export interface Dialogs {
  /** Empty if the owner cancels. */
  open(options: OpenDialogOptions): Promise<string[]>;
  /** One file, of the usual kind or any other. */
  openOne(title: string, usual: FileFilter): Promise<string | undefined>;
  save(options: SaveDialogOptions): Promise<string | null>;
  /** Resolves to the index of the button that was chosen. */
  ask(options: MessageBoxOptions): Promise<number>;
}

// Each dialog gets a window: on macOS one without a parent would block the agents until answered.
export function createDialogs(window: MainWindow): Dialogs {
  const open: Dialogs['open'] = async (options) =>
    (await dialog.showOpenDialog(window.open(), options)).filePaths;
  return {
    open,
    openOne: async (title, usual) =>
      (await open({ title, properties: ['openFile'], filters: [usual, ANY_FILE] }))[0],
    save: async (options) => (await dialog.showSaveDialog(window.open(), options)).filePath || null,
    async ask(options) {
      const box = { title: 'Toll Harness', noLink: true, ...options };
      return (await dialog.showMessageBox(window.open(), box)).response;
    },
  };
}
