// The input for one value of a schema. A control's `read()` returns undefined if the user left it alone.
import { h } from "../../lib/dom.js";
import { parseExactly } from "../../lib/exact-json.js";
import { outlineOf } from "./hints.js";

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const NUMERIC = ["integer", "number"];

export function controlFor(schema, resolve, required) {
  const types = [schema.type ?? schema.anyOf?.map((option) => option.type) ?? []].flat().filter((type) => type !== "null");
  const items = types[0] === "array" && types.length === 1 ? resolve(schema.items) : {};
  const isOnly = (...allowed) => types.length > 0 && types.every((type) => allowed.includes(type));
  if (schema.isFile || items.isFile) return filePicker(!schema.isFile);
  if (schema.enum || "const" in schema) return choice(schema.enum ?? [schema.const], schema.default);
  if (isOnly("boolean")) return typeof schema.default === "boolean" ? checkbox(schema.default) : choice([true, false]);
  if (items.enum) return severalChoices(items.enum, schema.default ?? []);
  if (NUMERIC.includes(items.type)) return list(schema, required, /[,\s]+/, numberOf, "input", "Separate numbers with commas.");
  if (items.type === "string") return list(schema, required, /\n/, String, "textarea", "One on each line.");
  if (isOnly("string")) return stringControl(schema);
  if (isOnly(...NUMERIC)) return typed(h("input", textProps(schema.default)), numberOf);
  if (isOnly("string", ...NUMERIC)) return typed(h("input", textProps(schema.default)), (text) => numberOrText(text, types));
  if (!types.length && !schema.properties) return typed(h("input", textProps(schema.default)), textOrJson);
  return jsonControl(schema.default, outlineOf(schema, resolve));
}

/** Parses a number. Other text is sent as it is, so that the service reports the error. */
function numberOf(text) {
  return NUMBER.test(text.trim()) ? parseExactly(text.trim()) : text;
}

/** Returns a number only if that keeps every typed digit. This is for fields that also accept text, such as a Decimal. */
function numberOrText(text, types) {
  const number = numberOf(text);
  const fits = types.includes("number") || /^-?\d+$/.test(text.trim());
  return fits && JSON.stringify(number) === text.trim() ? number : text;
}

function jsonOf(text) {
  try {
    return parseExactly(text);
  } catch (error) {
    throw new Error(`is not JSON: ${error.message}`);
  }
}

const textOrJson = (text) => (/^\s*[[{]/.test(text) ? jsonOf(text) : text);

const written = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const textProps = (fallback) => ({ placeholder: written(fallback ?? ""), autocomplete: "off", spellcheck: "false" });
const optionLabel = (value) => written(value?.name ?? value);

export function typed(input, parse, hint) {
  function read() {
    if (input.validity.badInput) throw new Error("is incomplete");
    return input.value === "" ? undefined : parse(input.value);
  }
  return { input, hint, read };
}

function stringControl({ format, default: fallback }) {
  const unless = fallback ? ` Default: ${fallback}.` : "";
  if (format === "date") return typed(h("input", { type: "date" }), String, unless);
  if (format === "date-time") {
    const input = h("input", { type: "datetime-local", step: "1" });
    return typed(input, (text) => new Date(text).toISOString(), `In your time zone.${unless}`);
  }
  // A textarea grows with its text, and keeps the line breaks that an <input> would drop from a paste.
  return typed(h("textarea", { ...textProps(fallback), rows: "1", class: "submit-line" }), String);
}

export function jsonControl(fallback, sketch) {
  const hint = sketch ? `As JSON: \`${sketch}\`` : "As JSON.";
  return typed(h("textarea", { ...textProps(fallback), rows: "3", class: "submit-json" }), jsonOf, hint);
}

function list(schema, required, separator, parse, tag, hint) {
  const input = h(tag, textProps(schema.default?.join(tag === "input" ? ", " : "\n")));
  function read() {
    const values = input.value.split(separator).filter((each) => each.trim()).map((each) => parse(each));
    return values.length || required ? values : undefined;
  }
  return { input, hint, read };
}

function checkbox(fallback) {
  const input = h("input", { type: "checkbox" });
  input.checked = fallback;
  return { input, read: () => (input.checked === fallback ? undefined : input.checked) };
}

function choice(values, fallback) {
  const none = fallback === undefined || fallback === null ? "Choose…" : `Default (${optionLabel(fallback)})`;
  const input = h("select", {}, ...[none, ...values].map((value) => h("option", {}, optionLabel(value))));
  return { input, read: () => values[input.selectedIndex - 1] };
}

function severalChoices(values, fallback) {
  const boxes = values.map((value) => checkbox(fallback.includes(value)));
  const input = h("div", { class: "submit-choices", role: "group", tabindex: "-1" },
    ...boxes.map((box, index) => h("label", {}, box.input, optionLabel(values[index]))));
  const isChanged = () => boxes.some((box) => box.read() !== undefined);
  return { input, read: () => (isChanged() ? values.filter((_, index) => boxes[index].input.checked) : undefined) };
}

function filePicker(multiple) {
  const input = h("input", { type: "file", class: "submit-file" });
  input.multiple = multiple;
  return { input, read: () => (input.files.length ? [...input.files] : undefined), isFile: true };
}
