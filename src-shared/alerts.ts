export const ALERT_SERVICES = ['ntfy', 'telegram', 'slack', 'discord', 'webhook'] as const;
export type AlertService = (typeof ALERT_SERVICES)[number];

/** Each service's name, and what its address looks like. */
export const SERVICE_FORMS: Record<AlertService, { title: string; example: string }> = {
  ntfy: { title: 'ntfy', example: 'https://ntfy.sh/a-long-secret-topic' },
  telegram: {
    title: 'Telegram',
    example: 'https://api.telegram.org/botTOKEN/sendMessage?chat_id=CHAT',
  },
  slack: { title: 'Slack', example: 'https://hooks.slack.com/services/…' },
  discord: { title: 'Discord', example: 'https://discord.com/api/webhooks/…' },
  webhook: { title: 'Webhook', example: 'https://example.com/hooks/agents' },
};

/** Where alerts go. Its address is a secret, of which only the host is ever shown. */
export interface AlertChannel {
  id: string;
  service: AlertService;
  host: string;
  /** Why the last alert did not get through. */
  problem?: string;
}

export interface AlertOptions {
  /** Adds titles, which may hold a customer's words. */
  withWords: boolean;
  dailySummary: boolean;
}

export interface AlertSettings extends AlertOptions {
  channels: AlertChannel[];
}
