// Labelled fields for a schema's properties, each with a place for its errors.
import { h } from "../../lib/dom.js";
import { controlFor } from "./controls.js";
import { limitsOf } from "./hints.js";

const MAX_GROUP_DEPTH = 3;
const AS_IN_THE_API = { labelOf: (name) => name, controlFor };
let fieldsMade = 0;

export function field(label, path, control, { description, required, ...schema } = {}) {
  const id = `field-${(fieldsMade += 1)}`;
  const { input } = control;
  required ||= control.required;
  const hint = [description, control.hint, limitsOf(schema)].filter(Boolean).join(" ");
  const error = h("p", { class: "field-error", id: `${id}-error` });
  input.id = id;
  input.setAttribute("aria-labelledby", `${id}-label`);
  input.setAttribute("aria-describedby", `${id}-hint ${id}-error`);
  if (required) input.setAttribute("aria-required", "true");
  const node = h("div", { class: input.type === "checkbox" ? "submit-field submit-switch" : "submit-field" },
    h("div", { class: "submit-label" },
      h("label", { for: id, id: `${id}-label` }, label),
      required ? h("span", { class: "muted" }, "required") : ""),
    input,
    h("p", { class: "muted submit-hint", id: `${id}-hint` }, hint.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part))),
    error);
  function setErrors(messages) {
    error.textContent = messages.join("\n");
    input.setAttribute("aria-invalid", String(messages.length > 0));
  }
  return { ...control, node, path, required, setErrors };
}

/** Returns the nodes for the named properties of `schema`, and adds their fields to `fields`. `style` makes the labels and controls. */
export function propertyFields(schema, names, resolve, fields, style = AS_IN_THE_API, parent = []) {
  return names.map((name) => {
    const property = resolve(schema.properties[name]);
    const path = [...parent, name];
    const required = schema.required?.includes(name);
    const label = style.labelOf(name, schema.properties[name]);
    const inner = Object.keys(property.properties ?? {});
    if (inner.length && !property.isFile && path.length <= MAX_GROUP_DEPTH) {
      return h("fieldset", { class: "submit-group" },
        h("legend", {}, label, !required && property.required?.length > 0 && h("small", { class: "muted" }, " may be left empty")),
        h("p", { class: "muted submit-hint" }, property.description ?? ""),
        ...propertyFields(property, inner, resolve, fields, style, path));
    }
    fields.push(field(label, path, style.controlFor(property, resolve, required && !parent.length, path), { ...property, required }));
    return fields.at(-1).node;
  });
}

/** Puts each fault beside its field, and returns those that have none. */
export function showFaults(fields, faults) {
  const messages = new Map(fields.map((each) => [each, []]));
  const unplaced = [];
  for (const fault of faults) {
    const path = (fault.pointer ?? "").split("/").slice(1).map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
    const owner = fault.field ?? fields.find((each) => isAbout(each, path)) ?? fields.find((each) => isMissingFrom(each, path));
    const within = owner && !owner.variable ? path.slice(owner.path.length) : [];
    const where = within.map((part) => (/^\d+$/.test(part) ? `item ${Number(part) + 1}` : part)).join(", ");
    if (owner) messages.get(owner).push(where ? `${where}: ${fault.detail}` : fault.detail);
    else unplaced.push(path.length ? `${path.join(".")}: ${fault.detail}` : fault.detail);
  }
  for (const [each, list] of messages) each.setErrors(list);
  const faulty = fields.filter((each) => messages.get(each).length);
  for (const each of faulty) each.node.closest("details")?.setAttribute("open", "");
  faulty[0]?.input.focus();
  return unplaced;
}

/** Tests whether a required field is in an empty group, which the service reports as one missing property. */
function isMissingFrom(field, path) {
  return field.required && path.length > 0 && path.every((part, index) => part === field.path[index]) && field.read() === undefined;
}

function isAbout({ path: own, variable }, path) {
  // A URL variable for `object.name` is called `object_name`.
  if (variable && variable.name === path.join("_")) return true;
  return own.length > 0 && own.every((part, index) => part === path[index]);
}
