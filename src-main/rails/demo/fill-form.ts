import { type JsonObject, list, object } from '../../../src-shared/json.ts';
import { words } from './wake.ts';
import { SAMPLE, shorten } from './wording.ts';

function sampleValue(schema: JsonObject): unknown {
  if ('const' in schema) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum[0];
  switch (list(schema.type)[0] ?? schema.type) {
    case 'boolean':
      return true;
    case 'integer':
    case 'number':
      return schema.minimum ?? 1;
    case 'array':
      return [sampleValue(object(schema.items))];
    case 'object':
      return fillForm(schema, {});
    default:
      return shorten(SAMPLE, Number(schema.maxLength) || SAMPLE.length);
  }
}

/** Takes the offered values that the form has a place for, and makes up whatever else it requires. */
export function fillForm(schema: JsonObject, offered: JsonObject): JsonObject {
  const properties = object(schema.properties);
  const required = list(schema.required).map(words);
  const open = Object.keys(properties).length === 0;
  const form: JsonObject = {};
  for (const name of new Set([...required, ...Object.keys(offered)])) {
    const property = object(properties[name]);
    const isChosenFor = Array.isArray(property.enum) && !property.enum.includes(offered[name]);
    if ('const' in property || isChosenFor) form[name] = sampleValue(property);
    else if (offered[name] !== undefined && (open || name in properties))
      form[name] = offered[name];
    else if (required.includes(name)) form[name] = sampleValue(property);
  }
  return form;
}
