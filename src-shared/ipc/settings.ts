import { z } from 'zod';
import type { MailOverview, MailThread, SavedByDeal } from '../apart.ts';
import type { DoctorReport, PythonWatcher } from '../onboarding.ts';
import {
  type AgentSettings,
  mcpServerForm,
  pastedSecret,
  type SavedKeys,
  settingsChange,
} from '../settings.ts';
import type { DocumentEntry, McpServerTest } from '../tools.ts';
import { agentId, command, identifier, jobId } from './command.ts';

export const settingsCommands = {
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
  'settings.backUp': command({
    agentId,
    jobId,
    passphrase: pastedSecret,
    move: z.boolean().optional(),
  }).returns<boolean>(),

  /** A blank value keeps the saved one. */
  'grants.save': command({
    agentId,
    name: z.string().max(200),
    value: pastedSecret,
    hosts: z.string().max(4000),
    /** Refuses a name that is in use. */
    isNew: z.boolean().optional(),
  }).returns(),
  'grants.remove': command({ agentId, name: identifier }).returns(),

  'mcp.test': command({ agentId, server: mcpServerForm }).returns<McpServerTest>(),
  'mcp.save': command({ agentId, server: mcpServerForm, isNew: z.boolean() }).returns(),
  'mcp.switch': command({ agentId, name: identifier, enabled: z.boolean() }).returns(),
  'mcp.remove': command({ agentId, name: identifier }).returns(),

  'saved.list': command({ agentId }).returns<SavedByDeal[]>(),
  'saved.settle': command({
    agentId,
    id: identifier,
    verdict: z.enum(['keep', 'forget']),
  }).returns(),

  'mail.list': command({ agentId }).returns<MailOverview>(),
  /** Null leaves the thread to goals. */
  'mail.assign': command({
    agentId,
    thread: identifier,
    deal: identifier.nullable(),
  }).returns<MailThread>(),

  'documents.list': command({ agentId }).returns<DocumentEntry[]>(),
  'documents.choose': command({ agentId }).returns(),
  'documents.drop': command({
    agentId,
    name: identifier,
    bytes: z.instanceof(Uint8Array),
  }).returns(),
  'documents.remove': command({ agentId, name: z.string().min(1).max(4096) }).returns(),
};
