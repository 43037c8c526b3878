export { type News, newsBetween, noticeNews } from './news.ts';
export { alertSettings, changeAlerts, heartbeatHost } from './settings.ts';
