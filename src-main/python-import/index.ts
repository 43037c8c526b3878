export { programsNamedBy } from './differences.ts';
export {
  describeCounts,
  describeDifference,
  importFromPython,
  importOnFirstUse,
  previewImport,
  takeImportNews,
} from './import.ts';
