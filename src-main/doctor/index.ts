export { examineAgent, examineMachine } from './doctor.ts';
