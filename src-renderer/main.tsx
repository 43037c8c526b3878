import { createRoot } from 'react-dom/client';
import './styles/index.css';
import { App } from './shell/app.tsx';
import { connectStores } from './stores/connect.ts';

const container = document.getElementById('root');
if (container) {
  await connectStores();
  createRoot(container).render(<App />);
}
