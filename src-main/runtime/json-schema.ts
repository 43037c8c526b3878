import type { Ajv2020, ErrorObject, ValidateFunction } from 'ajv/dist/2020.js';
import type { JsonObject } from '../../src-shared/json.ts';

let loading: Promise<Ajv2020> | undefined;
const validators = new WeakMap<JsonObject, ValidateFunction | null>();

async function loadAjv(): Promise<Ajv2020> {
  const { Ajv2020 } = await import('ajv/dist/2020.js');
  // Others write these schemas, in any draft and with keywords of their own.
  return new Ajv2020({
    strict: false,
    allErrors: true,
    validateSchema: false,
    validateFormats: false,
    addUsedSchema: false,
  });
}

function compile(ajv: Ajv2020, schema: JsonObject): ValidateFunction | null {
  try {
    return ajv.compile(schema);
  } catch {
    return null;
  } finally {
    // Ajv would hold on to every form of every deal.
    ajv.removeSchema();
  }
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const where = instancePath.slice(1).replaceAll('/', '.');
  const detail: unknown = params.additionalProperty ?? params.allowedValue ?? params.allowedValues;
  return [where, message, detail === undefined ? '' : JSON.stringify(detail)]
    .filter(Boolean)
    .join(' ');
}

/** What is wrong with a value. A schema that cannot be compiled leaves the judging to its owner. */
export async function checkAgainstSchema(
  schema: JsonObject,
  value: unknown,
): Promise<string | undefined> {
  if (!validators.has(schema))
    validators.set(schema, compile(await (loading ??= loadAjv()), schema));
  const validate = validators.get(schema);
  if (!validate || validate(value)) return undefined;
  return [...new Set(validate.errors?.map(describe))].slice(0, 12).join('; ');
}
