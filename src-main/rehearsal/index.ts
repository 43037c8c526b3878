export { runDemo, startDemo } from './demo.ts';
export { postExercise, saveHandedIn } from './exercises.ts';
export { runRegression } from './learning-regression.ts';
export { estimateRehearsal, rehearse } from './rehearsal.ts';
