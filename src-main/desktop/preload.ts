import { contextBridge, ipcRenderer } from 'electron';
import {
  type Bridge,
  COMMAND_CHANNEL,
  type Push,
  PUSH_CHANNEL,
} from '../../src-shared/ipc/bridge.ts';

const bridge: Bridge = {
  invoke: (name, args) => ipcRenderer.invoke(COMMAND_CHANNEL, name, args),
  onPush(listener) {
    // Electron's own event stays here: it would hand the page all of ipcRenderer.
    const forward = (_event: unknown, push: Push): void => listener(push);
    ipcRenderer.on(PUSH_CHANNEL, forward);
    return () => void ipcRenderer.off(PUSH_CHANNEL, forward);
  },
};

contextBridge.exposeInMainWorld('toll', bridge);
