// Reads and writes JSON without rounding: an integer past 2^53 is a BigInt.

BigInt.prototype.toJSON = function () {
  return JSON.rawJSON(String(this));
};

export function parseExactly(text) {
  // A reviver is slow, and most documents have no number that needs one.
  return JSON.parse(text, /\d{16}|\d[eE][+-]?\d{3}/.test(text) ? exact : undefined);
}

function exact(_, value, { source } = {}) {
  if (typeof value !== "number" || !source) return value;
  if (/^-?\d+$/.test(source)) return Number.isSafeInteger(value) ? value : BigInt(source);
  // Only a form can hold an out-of-range number. It is sent as typed, so that the service refuses it.
  const isLost = !Number.isFinite(value) || (value === 0 && /^[^eE]*[1-9]/.test(source));
  return isLost ? JSON.rawJSON(source) : value;
}
