// Reaches the service's stored files, and no other URL, in ways that run none of their script.
import { hasKey, request } from "../../lib/api.js";

const STORED = /^\/blobs\/[0-9a-f]{32}$/;

export const isStored = (value) => typeof value?.contentUrl === "string" && STORED.test(value.contentUrl);

export function fileLoader(token, signal) {
  async function content(file) {
    const response = await request("GET", file.contentUrl, { signal });
    if (!response.ok) throw new Error(`the service answered ${response.status}`);
    return response.blob();
  }

  /** Where the browser can get it unaided, under the service's sandboxing headers. */
  function direct(file) {
    if (!hasKey()) return file.contentUrl;
    return token && `${file.contentUrl}?${new URLSearchParams({ token })}`;
  }

  // A blob: URL has this page's origin. As plain bytes, it downloads if it is ever opened.
  async function bytesUrl(file) {
    const url = URL.createObjectURL(new Blob([await content(file)], { type: "application/octet-stream" }));
    signal.addEventListener("abort", () => URL.revokeObjectURL(url));
    return url;
  }

  async function load(element, file) {
    if (direct(file) || file.encodingFormat !== "image/svg+xml") {
      element.src = direct(file) || (await bytesUrl(file));
      return;
    }
    // An SVG shows only under its own type. Its URL ends once it is drawn, so nobody can open it as a page.
    const url = URL.createObjectURL(new Blob([await content(file)], { type: "image/svg+xml" }));
    element.src = url;
    await element.decode().finally(() => URL.revokeObjectURL(url));
  }

  async function fill(frame, file) {
    if (direct(file)) frame.src = direct(file);
    else frame.srcdoc = await (await content(file)).text();
  }

  return { direct, bytesUrl, load, fill };
}
