// The only script that is served without a session.
import { SIGN_IN_PATH } from '../../src-shared/dashboard.ts';

async function signIn(): Promise<void> {
  const secret = location.hash.slice(1);
  if (location.pathname !== SIGN_IN_PATH || !secret) return;
  history.replaceState(null, '', SIGN_IN_PATH);
  const response = await fetch(SIGN_IN_PATH, { method: 'POST', body: secret });
  // An owner who opens a spent link in the browser that spent it is signed in already.
  if (response.ok || (await fetch('/session')).ok) return location.replace('/');
  show(((await response.json()) as { message: string }).message);
}

function show(message: string): void {
  Object.assign(document.getElementById('outcome') ?? {}, { textContent: message, hidden: false });
}

const start = (): void =>
  void signIn().catch(() => show('The server did not answer. Open the link again.'));
addEventListener('hashchange', start);
start();
