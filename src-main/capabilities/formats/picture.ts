import { createCanvas, type Image, loadImage } from '@napi-rs/canvas';
import { imageSize } from 'image-size';
import { InputError } from '../../../src-shared/failure.ts';

export type PictureFormat = 'png' | 'jpeg' | 'webp';

export interface Size {
  width: number;
  height: number;
}

export interface EncodedPicture<Format extends PictureFormat = 'png' | 'jpeg'> extends Size {
  bytes: Uint8Array;
  format: Format;
}

/** Every vendor takes a picture of this size as it is. A larger one they refuse or shrink. */
export const LONGEST_VIEW_EDGE = 1568;

/** Every later call of a run sends the picture again, and a request has a limit in bytes. */
const LARGEST_VIEW_PNG_BYTES = 600_000;
const MOST_MEGAPIXELS = 100;
const QUALITY = 85;

function checkSize({ width, height }: Size): void {
  if (width * height <= MOST_MEGAPIXELS * 1e6) return;
  const problem = `The picture has ${width}×${height} pixels, and the limit is ${MOST_MEGAPIXELS} million.`;
  throw new InputError('picture-too-large', problem);
}

/** The header is read first, since a few kilobytes can declare gigabytes of pixels. */
async function decode(bytes: Uint8Array): Promise<Image> {
  try {
    checkSize(imageSize(bytes));
    return await loadImage(bytes);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const problem =
      'The picture is damaged, or of a kind such as HEIC. Ask for it as a JPEG or a PNG.';
    throw new InputError('unreadable', problem);
  }
}

async function encode<Format extends PictureFormat>(
  image: Image,
  scale: number,
  format: Format,
): Promise<EncodedPicture<Format>> {
  const width = Math.max(1, Math.round(image.width * scale));
  const height = Math.max(1, Math.round(image.height * scale));
  checkSize({ width, height });
  const canvas = createCanvas(width, height);
  const pen = canvas.getContext('2d');
  // JPEG has no transparency, and would show it as black.
  if (format === 'jpeg') {
    pen.fillStyle = 'white';
    pen.fillRect(0, 0, width, height);
  }
  pen.imageSmoothingQuality = 'high';
  pen.drawImage(image, 0, 0, width, height);
  const bytes = await (format === 'png' ? canvas.encode('png') : canvas.encode(format, QUALITY));
  return { bytes, format, width, height };
}

/** The picture upright, within the vendors' limits and without its metadata; and its own size. */
export async function viewOfPicture({
  bytes,
}: {
  bytes: Uint8Array;
}): Promise<Size & { view: EncodedPicture }> {
  const image = await decode(bytes);
  const { width, height } = image;
  const scale = Math.min(1, LONGEST_VIEW_EDGE / Math.max(width, height));
  const lossless = imageSize(bytes).type === 'jpg' ? undefined : await encode(image, scale, 'png');
  const isSmall = lossless && lossless.bytes.length <= LARGEST_VIEW_PNG_BYTES;
  return { width, height, view: isSmall ? lossless : await encode(image, scale, 'jpeg') };
}

/** Fits the picture to `width`, `height` or both, and keeps its proportions. */
export async function convertPicture<Format extends PictureFormat>({
  bytes,
  format,
  width,
  height,
}: Partial<Size> & { bytes: Uint8Array; format: Format }): Promise<EncodedPicture<Format>> {
  const image = await decode(bytes);
  const scale = Math.min((width ?? Infinity) / image.width, (height ?? Infinity) / image.height);
  return encode(image, Number.isFinite(scale) ? scale : 1, format);
}
