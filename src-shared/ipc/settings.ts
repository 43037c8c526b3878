import { z } from 'zod';
import type { DoctorReport, PythonWatcher } from '../onboarding.ts';
import type { ModelList, RailDetection, RailTest } from '../rails.ts';
import {
  type AgentSettings,
  mcpServerForm,
  pastedSecret,
  railChoice,
  type SavedKeys,
  settingsChange,
} from '../settings.ts';
import type { DocumentEntry, McpServerTest } from '../tools.ts';
import { agentId, command, identifier, jobId } from './command.ts';

/** With an agent, its saved key and its folder are used. */
const rail = { agentId: agentId.optional(), choice: railChoice, key: pastedSecret.optional() };

export const settingsCommands = {
  'rail.detectAll': command({}).returns<RailDetection[]>(),
  'rail.detect': command(rail).returns<RailDetection>(),
  'rail.models': command(rail).returns<ModelList>(),
  'rail.test': command({ ...rail, jobId }).returns<RailTest>(),
  'rail.install': command({ ...rail, jobId }).returns(),
  /** Reports the vendor's sign-in page as the label of its progress. */
  'rail.signIn': command({ ...rail, jobId }).returns(),
  'rail.save': command({ ...rail, agentId }).returns(),

  'settings.get': command({ agentId }).returns<AgentSettings>(),
  /** Apart from the rest, since a locked keychain may keep it waiting. */
  'settings.savedKeys': command({ agentId }).returns<SavedKeys>(),
  'settings.change': command({ agentId, change: settingsChange }).returns(),
  'settings.replaceToken': command({ agentId, token: pastedSecret }).returns(),
  'settings.moveSecrets': command({ agentId }).returns(),
  'settings.doctor': command({ agentId }).returns<DoctorReport>(),
  'settings.pythonWatcher': command({ agentId }).returns<PythonWatcher | null>(),
  'settings.stopPython': command({ agentId }).returns(),
  'settings.remove': command({ agentId }).returns(),
  /** False if the owner chose no file. */
  'settings.backUp': command({ agentId, jobId, passphrase: pastedSecret }).returns<boolean>(),

  /** A blank value keeps the saved one. */
  'grants.save': command({
    agentId,
    name: z.string().max(200),
    value: pastedSecret,
    hosts: z.string().max(4000),
  }).returns(),
  'grants.remove': command({ agentId, name: identifier }).returns(),

  'mcp.test': command({ agentId, server: mcpServerForm }).returns<McpServerTest>(),
  'mcp.save': command({ agentId, server: mcpServerForm, isNew: z.boolean() }).returns(),
  'mcp.switch': command({ agentId, name: identifier, enabled: z.boolean() }).returns(),
  'mcp.remove': command({ agentId, name: identifier }).returns(),

  'documents.list': command({ agentId }).returns<DocumentEntry[]>(),
  'documents.choose': command({ agentId }).returns(),
  'documents.drop': command({
    agentId,
    name: identifier,
    bytes: z.instanceof(Uint8Array),
  }).returns(),
  'documents.remove': command({ agentId, name: z.string().min(1).max(4096) }).returns(),
};
