// The audit's long reads, each run in a background process.
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Evaluation } from '../../../src-shared/audit-evaluation.ts';
import type { RecordView } from '../../../src-shared/audit-record.ts';
import type { TraceReport } from '../../../src-shared/audit-trace.ts';
import type { CsvTable, DealExport, DealReport, Verification } from '../../../src-shared/audit.ts';
import type { ReportProgress } from '../../../src-shared/timeline.ts';
import { evaluateJournal, type EvaluationScope } from '../evaluation.ts';
import { fileInput, type Input } from '../files/lines.ts';
import { writeLines } from '../files/write-lines.ts';
import { dealReport, type DealRequest } from '../proof/deal-report.ts';
import { reportHtml } from '../proof/report-html.ts';
import { verifyChain } from '../proof/verify-journal.ts';
import { verifyProof } from '../proof/verify-proof.ts';
import { proofLines, spanOf } from '../proof/write-proof.ts';
import { ownRecord } from '../record/view.ts';
import { tableLines } from '../tables.ts';
import { traceLines } from '../traces/from-journal.ts';
import { inspectTrace } from '../traces/inspect.ts';
import { storedChain } from '../proof/stored-chain.ts';
import { withJournal } from '../journal-reader.ts';

export { readRecord, checkLedger } from '../record/open-record.ts';
export { traceDetail, tracePage } from '../traces/as-timeline.ts';

const REPORT_EVERY_BYTES = 4 * 1024 * 1024;

interface OfAgent {
  dataDirectory: string;
}

async function reportingInput(path: string, report: ReportProgress): Promise<Input> {
  const total = (await stat(path).catch(() => undefined))?.size ?? 0;
  let reported = 0;
  return fileInput(path, (done) => {
    if (done - reported < REPORT_EVERY_BYTES) return;
    reported = done;
    report({ done, total });
  });
}

export function verifyJournal(
  { dataDirectory }: OfAgent,
  report: ReportProgress,
): Promise<Verification> {
  return withJournal(dataDirectory, (opened) => verifyChain(storedChain(opened, report)));
}

export async function verifyFile(
  { path }: { path: string },
  report: ReportProgress,
): Promise<Verification> {
  return verifyProof(await reportingInput(path, report));
}

export function previewDeal({
  dataDirectory,
  request,
}: OfAgent & { request: DealRequest }): Promise<DealReport> {
  return withJournal(dataDirectory, (opened) => dealReport(storedChain(opened), request));
}

/** The proof is checked as its reader will check it, and the report says what that found. */
export function exportDeal(
  {
    dataDirectory,
    request,
    paths,
    span,
  }: OfAgent & { request: DealRequest; paths: Omit<DealExport, 'verification'>; span?: boolean },
  report: ReportProgress,
): Promise<DealExport> {
  const half =
    (which: 0 | 1): ReportProgress =>
    ({ done, total }) =>
      report({ done: which + done / total, total: 2 });
  return withJournal(dataDirectory, async (opened) => {
    const whole = storedChain(opened, half(0));
    const chain = span ? spanOf(whole, request) : whole;
    const deal = dealReport(chain, request);
    await writeLines(paths.proof, proofLines(chain, request));
    const verification = await verifyFile({ path: paths.proof }, half(1));
    await writeLines(paths.report, [await reportHtml(deal, verification, basename(paths.proof))]);
    return { ...paths, verification };
  });
}

export function exportTable({
  dataDirectory,
  table,
  path,
}: OfAgent & { table: CsvTable; path: string }): Promise<void> {
  return withJournal(dataDirectory, (opened) =>
    writeLines(path, tableLines(table, opened), '\r\n'),
  );
}

export function exportTrace({
  dataDirectory,
  run,
  path,
}: OfAgent & { run: string; path: string }): Promise<void> {
  return withJournal(dataDirectory, ({ journal }) => writeLines(path, traceLines(journal, run)));
}

export function evaluate({
  dataDirectory,
  scope,
}: OfAgent & { scope: EvaluationScope }): Promise<Evaluation> {
  return withJournal(dataDirectory, ({ database }) => evaluateJournal(database, scope));
}

/** The journal sequences of one run's events, in order. */
export function stepsOfRun({ dataDirectory, run }: OfAgent & { run: string }): Promise<number[]> {
  return withJournal(dataDirectory, ({ database }) =>
    database
      .all<{ seq: number }>('SELECT seq FROM events WHERE run = ? ORDER BY run_seq', run)
      .map(({ seq }) => seq),
  );
}

export async function inspectFile(
  { path }: { path: string },
  report: ReportProgress,
): Promise<TraceReport> {
  return inspectTrace(await reportingInput(path, report));
}

export function ownRecords({
  agents,
}: {
  agents: (OfAgent & { name: string })[];
}): Promise<RecordView['own']> {
  return Promise.all(
    agents.map(({ dataDirectory, name }) =>
      withJournal(dataDirectory, ({ journal }) => ownRecord(journal, name)),
    ),
  );
}
