// Each dialog gets a window: on macOS one without a parent would block the agents until answered.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { dialog, type MessageBoxOptions, shell } from 'electron';
import type { ClientFiles } from '../api/client-files.ts';
import type { MainWindow } from './main-window.ts';

const PROPERTIES = {
  file: ['openFile'],
  files: ['openFile', 'multiSelections'],
  folder: ['openDirectory'],
} as const;

async function mayReplace(window: MainWindow, paths: string[]): Promise<boolean> {
  const choice = await ask(window, {
    type: 'warning',
    message: `Replace ${paths.map((path) => basename(path)).join(' and ')}?`,
    detail: 'It is in that folder already, and what it holds would be lost.',
    buttons: ['Cancel', 'Replace'],
    defaultId: 0,
    cancelId: 0,
  });
  return choice === 1;
}

export function fileDialogs(window: MainWindow): ClientFiles {
  return {
    async pick({ title, what, types }) {
      const options = { title, properties: [...PROPERTIES[what]], filters: types };
      return (await dialog.showOpenDialog(window.open(), options)).filePaths;
    },
    async save({ name, title, types, written }, write) {
      const options = { title, defaultPath: name, filters: types };
      const { filePath } = await dialog.showSaveDialog(window.open(), options);
      if (!filePath) return null;
      // The dialog has asked about the chosen file alone.
      const others = written?.(filePath).filter((path) => path !== filePath && existsSync(path));
      return !others?.length || (await mayReplace(window, others)) ? write(filePath) : null;
    },
    reveal: (path) => shell.showItemInFolder(path),
  };
}

/** Resolves to the index of the button that was chosen. */
export async function ask(window: MainWindow, options: MessageBoxOptions): Promise<number> {
  const box = { title: 'Toll Harness', noLink: true, ...options };
  return (await dialog.showMessageBox(window.open(), box)).response;
}
