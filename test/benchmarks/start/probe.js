// Loaded into Electron before an app. It prints when the page has painted `BENCH_READY_SELECTOR`.
import { app } from 'electron';

/* global document, requestAnimationFrame, MutationObserver */
function painted(selector) {
  return new Promise((resolve) => {
    const look = () => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    };
    const observer = new MutationObserver(look);
    observer.observe(document, { childList: true, subtree: true });
    look();
  });
}

app.once('web-contents-created', (_event, contents) =>
  contents.once('dom-ready', async () => {
    const selector = JSON.stringify(process.env.BENCH_READY_SELECTOR);
    console.log(
      `ready at ${await contents.mainFrame.executeJavaScript(`(${painted})(${selector})`)}`,
    );
    // An orderly end lets Chromium save its caches, as it does when an owner quits.
    setTimeout(() => app.quit(), 700);
  }),
);
