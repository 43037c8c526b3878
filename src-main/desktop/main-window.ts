import {
  BrowserWindow,
  Menu,
  nativeTheme,
  type Rectangle,
  screen,
  type WebContents,
} from 'electron';
import { type Push, PUSH_CHANNEL } from '../../src-shared/ipc/bridge.ts';
import type { Route } from '../../src-shared/ipc/route.ts';
import { assetFile, builtFile } from './paths.ts';
import type { Preferences } from './preferences.ts';
import { PAGE_URL } from './security.ts';

const FIRST_SIZE = { width: 1240, height: 820 };
const SMALLEST_SIZE = { minWidth: 900, minHeight: 600 };
const CRASH_LOOP_MS = 10_000;

/** The remembered place, unless the screen that it was on is gone. */
function placeOnScreen(bounds: Rectangle | undefined): Partial<Rectangle> {
  const area = (bounds ? screen.getDisplayMatching(bounds) : screen.getPrimaryDisplay()).workArea;
  const width = Math.min((bounds ?? FIRST_SIZE).width, area.width);
  const height = Math.min((bounds ?? FIRST_SIZE).height, area.height);
  if (!bounds) return { width, height };
  const x = Math.max(area.x, Math.min(bounds.x, area.x + area.width - width));
  const y = Math.max(area.y, Math.min(bounds.y, area.y + area.height - height));
  return { x, y, width, height };
}

function offerEditMenu(contents: WebContents): void {
  contents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (!isEditable && !selectionText) return;
    const roles = isEditable
      ? (['cut', 'copy', 'paste', 'selectAll'] as const)
      : (['copy'] as const);
    Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup();
  });
}

/** The one window. Closing destroys it, which gives its memory back; the agents never notice. */
export class MainWindow {
  readonly #preferences: Preferences;
  #window: BrowserWindow | undefined;
  /** Set while the page loads, with the place that it is to open at. */
  #loading: { route?: Route } | undefined;
  #crashedAt = 0;
  readonly #firstScreen = Promise.withResolvers<void>();

  constructor(preferences: Preferences) {
    this.#preferences = preferences;
  }

  get current(): BrowserWindow | undefined {
    return this.#window?.isDestroyed() ? undefined : this.#window;
  }

  open(route?: Route): BrowserWindow {
    const window = this.current ?? this.#create();
    if (route && this.#loading) this.#loading.route = route;
    else if (route) this.push({ type: 'navigate', route });
    if (window.isMinimized()) window.restore();
    window.show();
    return window;
  }

  /** The page calls this once it listens for pushes. */
  takeRoute(): Route | null {
    const route = this.#loading?.route ?? null;
    this.#loading = undefined;
    return route;
  }

  /** Resolves once a page has drawn its first screen. */
  get firstScreen(): Promise<void> {
    return this.#firstScreen.promise;
  }

  markScreenDrawn(): void {
    this.#firstScreen.resolve();
  }

  push(push: Push): void {
    const contents = this.current?.webContents;
    if (contents && !contents.isDestroyed() && !contents.isCrashed()) {
      contents.send(PUSH_CHANNEL, push);
    }
  }

  rememberPlace(): void {
    const window = this.current;
    if (!window) return;
    this.#preferences.set({ bounds: window.getNormalBounds(), maximized: window.isMaximized() });
  }

  #create(): BrowserWindow {
    const { bounds, maximized } = this.#preferences.get();
    const window = new BrowserWindow({
      ...placeOnScreen(bounds),
      ...SMALLEST_SIZE,
      title: 'Toll Harness',
      ...(process.platform === 'linux' && { icon: assetFile('icons/linux/128x128.png') }),
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#0b0b0d' : '#f9f9fb',
      autoHideMenuBar: true,
      webPreferences: {
        preload: builtFile('preload.cjs'),
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        spellcheck: false,
      },
    });
    this.#window = window;
    if (maximized) window.maximize();
    window.on('close', () => this.rememberPlace());
    window.webContents.on('render-process-gone', (_event, { reason }) => {
      if (reason !== 'clean-exit') setImmediate(() => this.#recover(window));
    });
    offerEditMenu(window.webContents);
    this.#load(window);
    return window;
  }

  #load(window: BrowserWindow, route?: Route): void {
    this.#loading = { route };
    // A load only fails when the window is closed or crashes meanwhile, and both are handled.
    window.loadURL(PAGE_URL).catch(() => undefined);
  }

  /** A second crash soon after may be the screen's own doing, so the page then starts elsewhere. */
  #recover(window: BrowserWindow): void {
    if (window.isDestroyed()) return;
    const again = Date.now() - this.#crashedAt < CRASH_LOOP_MS;
    this.#crashedAt = Date.now();
    if (again && this.#loading) window.destroy();
    else this.#load(window, again ? { screen: 'welcome' } : undefined);
  }
}
