// Each dialog gets a window: on macOS one without a parent would block the agents until answered.
import { dialog, type MessageBoxOptions, shell } from 'electron';
import type { ClientFiles } from '../api/client-files.ts';
import type { MainWindow } from './main-window.ts';

const PROPERTIES = {
  file: ['openFile'],
  files: ['openFile', 'multiSelections'],
  folder: ['openDirectory'],
} as const;

export function fileDialogs(window: MainWindow): ClientFiles {
  return {
    async pick({ title, what, types }) {
      const options = { title, properties: [...PROPERTIES[what]], filters: types };
      return (await dialog.showOpenDialog(window.open(), options)).filePaths;
    },
    async save({ name, title, types }, write) {
      const options = { title, defaultPath: name, filters: types };
      const { filePath } = await dialog.showSaveDialog(window.open(), options);
      return filePath ? write(filePath) : null;
    },
    reveal: (path) => shell.showItemInFolder(path),
  };
}

/** Resolves to the index of the button that was chosen. */
export async function ask(window: MainWindow, options: MessageBoxOptions): Promise<number> {
  const box = { title: 'Toll Harness', noLink: true, ...options };
  return (await dialog.showMessageBox(window.open(), box)).response;
}
