import type { ReactNode } from 'react';
import type { Picture } from '../../../src-shared/model.ts';
import { Caption } from '../../components/caption.tsx';
import { FileContents } from '../../components/file-preview.tsx';
import type { TimelineSource } from './source.ts';

/** The pictures of a tool's result, as the model got them. */
export function ShownPictures(props: {
  pictures: readonly Pick<Picture, 'sha256' | 'media_type' | 'width' | 'height'>[] | undefined;
  source: TimelineSource;
}): ReactNode {
  const { file } = props.source;
  return props.pictures?.map(({ sha256, media_type: type, width, height }, index) => (
    <div key={index} className="stack">
      <Caption>
        Picture for the model, {width} × {height}
      </Caption>
      {file && <FileContents file={file(sha256, type === 'image/png' ? 'view.png' : 'view.jpg')} />}
    </div>
  ));
}
