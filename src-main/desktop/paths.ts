import { fileURLToPath } from 'node:url';

// Every bundle sits directly in dist/, in a checkout and in the packaged app alike.
export function builtFile(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

export function assetFile(name: string): string {
  return builtFile(`../assets/${name}`);
}
