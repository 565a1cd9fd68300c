// Bytes from the server, or from a report itself.

const MOST_KEPT = 80;
const downloads = new Map();
/** A report carries its bytes with it, in base 64. */
export const embedded = new Map();

/** The bytes at an address whose content never changes. The last few dozen are kept. */
export function download(url) {
  if (embedded.has(url))
    return Promise.resolve(Uint8Array.from(atob(embedded.get(url)), (byte) => byte.charCodeAt(0)).buffer);
  const bytes =
    downloads.get(url) ??
    fetch(url).then((response) => {
      if (!response.ok) throw new Error(`The server answered ${response.status}.`);
      return response.arrayBuffer();
    });
  downloads.delete(url);
  downloads.set(url, bytes);
  bytes.catch(() => downloads.delete(url));
  if (downloads.size > MOST_KEPT) downloads.delete(downloads.keys().next().value);
  return bytes;
}

export async function downloadJson(url) {
  return JSON.parse(new TextDecoder().decode(await download(url)));
}
