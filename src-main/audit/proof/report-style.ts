import { raw } from 'hono/html';

export const REPORT_STYLE = raw(`<style>
:root { color-scheme: light dark; --line: #8883; --quiet: light-dark(#60646c, #b0b4ba); }
body { margin: 0; font: 14px/1.5 system-ui, sans-serif; color: light-dark(#1c2024, #edeef0); background: light-dark(#fff, #111113); }
main { max-width: 860px; margin: 0 auto; padding: 48px 24px; overflow-wrap: anywhere; }
h1 { margin: 0 0 20px; font-size: 24px; line-height: 1.25; }
h2 { margin: 36px 0 8px; font-size: 16px; }
p { margin: 6px 0; }
code { font: 12px ui-monospace, monospace; }
dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: 6px 24px; margin: 16px 0; }
dt, th, .quiet { color: var(--quiet); }
dd { margin: 0; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 5px 16px 5px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th, td.quiet { font-size: 12px; font-weight: 400; white-space: nowrap; font-variant-numeric: tabular-nums; }
.milestone bdi { font-weight: 600; }
.tag { margin-left: 4px; padding: 1px 6px; border-radius: 4px; background: #8882; color: var(--quiet); font-size: 11px; white-space: nowrap; }
.notice { padding: 8px 12px; border-radius: 6px; background: #ffc53d26; }
.fault { background: #e5484d26; }
</style>`);
