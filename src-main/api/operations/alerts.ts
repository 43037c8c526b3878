export { alertSettings, changeAlerts, heartbeatHost } from '../../alerts/index.ts';
export { addChannel, removeChannel, testChannel } from '../../alerts/channels.ts';
export { setHeartbeat } from '../../alerts/heartbeat.ts';
