// Four agents in one process read pages and PDFs, and check each text. It reports as it goes.
import { openToolCaller } from '../support/tool-caller.js';

const AGENTS = 4;
const READS_A_RUN = 50;

const { site, reads, pages } = JSON.parse(process.argv[2]);
const tally = { right: 0 };
let started = 0;

async function readSome(call) {
  for (let count = 0; count < READS_A_RUN && started < reads; count++) {
    const [path, words] = pages[started++ % pages.length];
    const output = await call('web.fetch', { url: site + path }).catch(console.error);
    if (output?.content.includes(words)) tally.right += 1;
  }
  await new Promise((sent) => process.send(tally, sent));
}

async function work(_, number) {
  const caller = await openToolCaller(`reader-${number}`, site);
  while (started < reads) await caller.run(readSome);
  await caller.close();
}

// Electron does not get ready while its main script awaits at the top level.
Promise.all(Array.from({ length: AGENTS }, work)).then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
