import type { Capability } from '../../runtime/capability.ts';
import { rendererFor } from '../render/index.ts';
import type { RendererOptions } from '../render/renderer.ts';
import { convertTool } from './convert.ts';
import { editTool } from './edit.ts';
import { listTool } from './list.ts';
import { readTool } from './read.ts';
import { writeTool } from './write.ts';

/** `files.*`, confined to the run's folder. */
export function fileTools(options: RendererOptions = {}): Capability[] {
  const renderer = rendererFor(options);
  return [listTool, readTool(renderer), writeTool, editTool, convertTool(renderer)];
}
