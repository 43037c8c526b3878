import {
  ownerActionSchema,
  personActionSchema,
  type PracticeBoard,
  type PracticeWant,
} from '../practice.ts';
import { command, identifier } from './command.ts';
import { type FilePreview, previewPage } from './deals.ts';

const file = { wantId: identifier, fileId: identifier };

export const practiceCommands = {
  /** Has the demo agent work a want that a scripted person plays. */
  'practice.demo': command({}).returns<{ agentId: string; wantId: string }>(),
  'practice.board': command({}).returns<PracticeBoard>(),
  'practice.want': command({ wantId: identifier }).returns<PracticeWant>(),
  'practice.act': command({ action: personActionSchema }).returns<PracticeWant>(),
  'practice.actAsOwner': command({ action: ownerActionSchema }).returns(),
  'practice.previewFile': command({ ...file, page: previewPage }).returns<FilePreview>(),
  /** False if the owner cancels. */
  'practice.saveFile': command(file).returns<boolean>(),
};
