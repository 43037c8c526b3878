import type { ErrorObject, Options, ValidateFunction } from 'ajv/dist/2020.js';
import type { JsonObject } from '../../src-shared/json.ts';
import { logFault } from '../system/log.ts';

// Others write these schemas, in any draft and with keywords of their own.
const LENIENT: Options = {
  strict: false,
  allErrors: true,
  validateSchema: false,
  validateFormats: false,
  addUsedSchema: false,
};

const validators = new WeakMap<JsonObject, ValidateFunction | null>();

/** An Ajv never lets go of what it has compiled, and every deal brings forms, so none is shared. */
async function compile(schema: JsonObject): Promise<ValidateFunction | null> {
  const { Ajv2020 } = await import('ajv/dist/2020.js');
  try {
    return new Ajv2020(LENIENT).compile(schema);
  } catch (error) {
    logFault('Compiling the schema of a tool', error);
    return null;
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
  if (!validators.has(schema)) validators.set(schema, await compile(schema));
  const validate = validators.get(schema);
  if (!validate || validate(value)) return undefined;
  return [...new Set(validate.errors?.map(describe))].slice(0, 12).join('; ');
}
