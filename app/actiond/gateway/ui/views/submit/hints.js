// Describes in words the values that a field's schema accepts.

const MAX_OUTLINE_DEPTH = 3;
const FORMATS = {
  duration: "A duration, such as `PT5M`.",
  time: "A time, such as `14:30`.",
  uri: "A URL.",
  uuid: "A UUID.",
};

export function limitsOf({ minimum, maximum, minLength, maxLength, format }) {
  return FORMATS[format] ?? range(minimum, maximum, "") ?? range(minLength, maxLength, " characters");
}

function range(least, most, unit) {
  if (least === undefined) return most === undefined ? undefined : `At most ${most}${unit}.`;
  return most === undefined ? `At least ${least}${unit}.` : `From ${least} to ${most}${unit}.`;
}

/** Returns the outline of a value that is entered as JSON, such as `[{"sku": string}]`. */
export function outlineOf(given, resolve, depth = 0) {
  const schema = resolve(given);
  if (depth > MAX_OUTLINE_DEPTH) return "…";
  const inner = (each) => outlineOf(each, resolve, depth + 1);
  if (schema.type === "array") return `[${(schema.prefixItems ?? [schema.items]).map(inner).join(", ")}]`;
  if (schema.properties) return `{${Object.entries(schema.properties).map(([name, each]) => `"${name}": ${inner(each)}`).join(", ")}}`;
  if (schema.type === "object") return `{"…": ${inner(schema.additionalProperties)}}`;
  const options = schema.enum?.map((value) => JSON.stringify(value)) ?? (schema.anyOf ?? schema.oneOf)?.map(inner);
  return (options ?? [schema.type ?? "…"].flat()).join(" | ");
}
