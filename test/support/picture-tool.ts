import { keepPicture } from '../../src-main/capabilities/files/show.ts';
import { testTool } from './runtime.ts';
import { SMALL_PNG } from './small-picture.ts';

/** `look` shows a picture that counts as 1,600 tokens. */
export const pictureTool = testTool('look', async (_, context) => {
  const view = { bytes: SMALL_PNG, format: 'png' as const, width: 1200, height: 1000 };
  const picture = await keepPicture(context, view, { name: 'logo.png' });
  return { output: { path: 'logo.png' }, pictures: [picture] };
});
