/** Starts the machine's own Chromium, and serves it files. */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { preview } from "vite";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** A browser that is missing fails its tests, which are never skipped. */
export function findBrowser(variable: string, names: readonly string[]): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? candidates.find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`put ${names[0]} on PATH, or set ${variable} to its executable`);
  return path;
}

export const launchChromium = (...flags: string[]): Promise<Browser> =>
  chromium.launch({ executablePath: findBrowser("CHROMIUM", NAMES), args: [...QUIET, ...flags] });

/** Serves a folder's files as they are, on loopback, with no headers for cross-origin isolation. */
export async function serve(folder: string): Promise<{ url: string; close(): Promise<void> }> {
  const server = await preview({
    configFile: false,
    root: folder,
    appType: "mpa",
    logLevel: "error",
    build: { outDir: "." },
    preview: { host: "127.0.0.1", port: 0 },
  });
  return { url: server.resolvedUrls?.local[0] as string, close: () => server.close() };
}
