import { createRoot } from 'react-dom/client';
import './styles/index.css';
import { call } from './lib/ipc.ts';
import { App } from './shell/app.tsx';
import { connectStores } from './stores/connect.ts';

/** Calls back once the window has content and none of it is still loading. */
function whenDrawn(container: HTMLElement, drawn: () => void): void {
  const observer = new MutationObserver(() => {
    if (container.querySelector('.loading:not(.overview-charts *)')) return;
    observer.disconnect();
    requestAnimationFrame(drawn);
  });
  observer.observe(container, { childList: true, subtree: true });
}

async function start(container: HTMLElement): Promise<void> {
  await connectStores();
  whenDrawn(container, () => void call('app.drawn', {}));
  createRoot(container).render(<App />);
}

// Not awaited here: the browser's bridge imports this file's bundle, and each would wait for the other.
const container = document.getElementById('root');
if (container) void start(container);
