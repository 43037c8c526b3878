import { z } from 'zod';

/** A field that may be absent, null or of a type that we do not know: all three read as absent. */
export function lenient<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

/** An id or a version, which the bench may send as text or as a number. */
export const benchId = z.union([z.string().min(1), z.number().transform(String)]);

export const maybeId = lenient(benchId);
export const maybeText = lenient(z.string());
export const maybeNumber = lenient(z.number());
export const maybeFlag = lenient(z.boolean());

/** An object of which we read some fields and keep the rest. It may be absent. */
export function maybeObject<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodCatch<z.ZodOptional<z.ZodObject<Shape, z.core.$loose>>> {
  return lenient(z.looseObject(shape));
}

/** A list from which the rows that do not fit are left out, so that one bad row stops no other. */
export function usableRows<Row extends z.ZodType>(row: Row): z.ZodType<z.output<Row>[]> {
  return z.array(z.unknown()).transform((rows) =>
    rows.flatMap((value) => {
      const parsed = row.safeParse(value);
      return parsed.success ? [parsed.data] : [];
    }),
  );
}

/** `usableRows` of a list that may be absent. */
export function maybeRows<Row extends z.ZodType>(
  row: Row,
): z.ZodCatch<z.ZodOptional<z.ZodType<z.output<Row>[]>>> {
  return lenient(usableRows(row));
}
