/** Windows takes such a name as `CON.txt` for a device, whatever its folder and extension. */
export function withoutDeviceName(name: string): string {
  return name.replace(/^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?= *(\.|$))/i, '_$1');
}

/** Node can make a file of such a name there, which other programs then cannot open or delete. */
export function isBadOnWindows(name: string): boolean {
  return /[:*?"<>|\p{Cc}]|[. ]$/u.test(name) || withoutDeviceName(name) !== name;
}
