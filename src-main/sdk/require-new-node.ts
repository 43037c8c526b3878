// Imported for its check alone: without Node-API 10, loading SQLite crashes the process in silence.
if (Number(process.versions.napi) < 10) {
  throw new Error(
    `Toll Harness needs Node 22.14 or newer (of Node 23, 23.6) and this is ${process.versions.node}: install a current one from https://nodejs.org.`,
  );
}

export {};
