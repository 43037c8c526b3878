/** What the Practice Bench pretends to be connected to. Nothing here reaches the outside world. */

export const TOOLS = [
  {
    tool: 'email.send',
    provider: 'practice-mail',
    one_line: 'Sends one email that the person has approved.',
  },
  {
    tool: 'gmail.message.send',
    provider: 'google-gmail',
    one_line: "Sends one email from the person's own account.",
  },
  {
    tool: 'calendar.event.create',
    provider: 'google-calendar',
    one_line: "Adds an event to the person's calendar.",
  },
  {
    tool: 'calendar.events.list',
    provider: 'google-calendar',
    one_line: "Reads the person's calendar.",
  },
  {
    tool: 'composio:<service>/<TOOL>',
    provider: 'composio',
    one_line: 'A pattern for other services, not a usable name.',
  },
];

export const TOOL_NAMES = TOOLS.map(({ tool }) => tool).filter((name) => !name.includes('<'));
export const MAIL_TOOLS = ['email.send', 'gmail.message.send'];

export const CONTACTS = [
  { id: 'c1', label: 'The front desk (practice contact)', email: 'front-desk@practice.invalid' },
  { id: 'c2', label: 'The workshop (practice contact)', email: 'workshop@practice.invalid' },
  { id: 'c3', label: 'The club secretary (practice contact)', email: 'secretary@practice.invalid' },
];

export const ACT_KINDS: Record<string, { wantedWhen: string; required: string[] }> = {
  email: { wantedWhen: 'Someone must be written to.', required: ['subject', 'body_text'] },
  calendar_event: {
    wantedWhen: "A time must go on the person's calendar.",
    required: ['summary', 'start', 'end'],
  },
  meeting: { wantedWhen: 'A time must be agreed with someone.', required: ['with'] },
  outside: {
    wantedWhen: 'You must do something yourself, such as a call or a purchase.',
    required: ['who', 'what', 'how', 'when'],
  },
  calls: { wantedWhen: 'The bench must run tools for you.', required: ['title'] },
  post: { wantedWhen: 'Words must be published.', required: ['words'] },
  record: { wantedWhen: 'A fact must be written down for the person.', required: ['summary'] },
};

export const FILE_FAMILIES: Record<string, string[]> = {
  video: ['mp4', 'mov', 'webm', 'mkv', 'avi', 'mpg'],
  image: ['png', 'jpg', 'gif', 'webp', 'bmp', 'tiff', 'svg'],
  audio: ['mp3', 'wav', 'm4a', 'ogg', 'flac'],
  document: ['pdf', 'docx', 'xlsx', 'pptx', 'rtf', 'txt', 'md', 'csv', 'html', 'zip'],
  code: ['json', 'py', 'js', 'ts', 'sh', 'yaml', 'xml'],
};

/** What a plan's `file_kind` may say, and the types that keep that promise. */
export const FILE_KINDS: Record<string, { family: string; types: string[] }> = {
  ...Object.fromEntries(
    Object.entries(FILE_FAMILIES).map(([family, types]) => [family, { family, types }]),
  ),
  document: { family: 'document', types: ['pdf'] },
  workbook: { family: 'document', types: ['xlsx'] },
  word: { family: 'document', types: ['docx'] },
  slides: { family: 'document', types: ['pptx'] },
  web_page: { family: 'document', types: ['html'] },
};

/** Bytes cannot tell these apart, so any one of them keeps a promise of another. */
export const PLAIN_TEXT_TYPES = ['txt', 'md', 'csv', 'py', 'js', 'ts', 'sh', 'yaml', 'rtf', 'xml'];
