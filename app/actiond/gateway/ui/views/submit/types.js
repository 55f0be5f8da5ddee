// The action types that can be submitted, read from the service's OpenAPI document.
import { json } from "../../lib/api.js";
import { resolver } from "./resolver.js";

export async function loadTypes(signal) {
  const { paths, components } = await json("GET", "/openapi.json", { signal });
  const resolve = resolver(components.schemas);
  const types = new Map();
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      if (!operation.tags?.includes("submit")) continue;
      const type = typeOf(method.toUpperCase(), path, operation, resolve);
      // An EntryPoint with a body is preferred, because it can carry the most properties.
      if (!types.get(type.name)?.body) types.set(type.name, type);
    }
  }
  return [...types.values()];
}

function typeOf(method, path, operation, resolve) {
  const schemaIn = (part) => part && resolve(part.content["application/json"].schema);
  const body = schemaIn(operation.requestBody);
  const variables = operation.parameters.filter((parameter) => parameter.in !== "header");
  const takesFile = (schema) => schema.isFile || (schema.type === "array" && resolve(schema.items).isFile);
  const fileProperty = Object.keys(body?.properties ?? {}).find((name) => takesFile(resolve(body.properties[name])));
  const subject = resolve(resolve(schemaIn(operation.responses[200]).properties?.result).properties?.object);
  return {
    name: operation.summary,
    description: operation.description,
    method,
    path,
    variables,
    body,
    resolve,
    fileProperty,
    needsOnlyFile: Boolean(fileProperty) && !variables.some((each) => each.required)
      && (body.required ?? []).every((name) => name === fileProperty),
    // The result's schema gives the type of the `object`, such as ImageObject.
    objectTypes: (subject.anyOf ?? [subject]).map((option) => resolve(resolve(option).properties?.["@type"]).const),
  };
}

export const formUrl = (type) => `#/submit/${encodeURIComponent(type.name)}`;
