import type { Route } from '../http/route.ts';
import type { Json } from '../refusal.ts';
import { dealRoutes } from './deals.ts';
import { identityRoutes, mailboxRoutes } from './identity.ts';
import { itemRoutes } from './items.ts';
import { proposalRoutes } from './proposals.ts';
import { publicRoutes } from './public.ts';

function operation(route: Route): Json {
  const parameter = (name: string, place: string): Json => ({
    name,
    in: place,
    required: true,
    schema: { type: 'string' },
  });
  const inPath = [...route.path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) =>
    parameter(name, 'path'),
  );
  return {
    summary: route.summary,
    security: route.public ? [] : [{ bearer: [] }],
    parameters: route.keyed === true ? [...inPath, parameter('Idempotency-Key', 'header')] : inPath,
    responses: { [route.status ?? 200]: { description: 'Done.' } },
  };
}

function openApi(version: string): Json {
  const paths: Record<string, Json> = {};
  for (const route of ROUTES)
    (paths[route.path] ??= {})[route.method.toLowerCase()] = operation(route);
  return {
    openapi: '3.1.0',
    info: { title: 'Practice Bench', version },
    paths,
    components: { securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } } },
  };
}

export const ROUTES: Route[] = [
  ...publicRoutes,
  ...identityRoutes,
  ...mailboxRoutes,
  ...proposalRoutes,
  ...dealRoutes,
  ...itemRoutes,
  {
    method: 'GET',
    path: '/agent-api.openapi.json',
    summary: 'This list of doors.',
    public: true,
    handle: ({ market }) => openApi(market.settings.contractVersion),
  },
];
