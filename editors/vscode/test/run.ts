// Runs the tests of probe.ts in VS Code: npm test -- CODE_SERVER EXTENSION.vsix
// code-server runs the extensions, and Chromium is the window that it needs.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const [codeServer, extension] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "glissa-"));
const report = join(scratch, "report");
const children: ChildProcess[] = [];
let isInterrupted = false;

function folder(...parts: string[]): string {
  const path = join(scratch, ...parts);
  mkdirSync(path, { recursive: true });
  return path;
}

function install(flags: string[]): void {
  const manifest = { name: "probe", publisher: "glissa", version: "0.0.0", engines: { vscode: "^1.82.0" } };
  const probe = folder("extensions", "glissa.probe-0.0.0");
  writeFileSync(join(probe, "package.json"), JSON.stringify({ ...manifest, main: "probe.js", activationEvents: ["*"] }));
  copyFileSync(join(__dirname, "probe.js"), join(probe, "probe.js"));
  execFileSync(codeServer, [...flags, "--install-extension", extension]);
}

/** Gives the address that it listens at. */
async function startServer(flags: string[]): Promise<string> {
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
  const server = spawn(codeServer, [...flags, ...quiet, "--auth=none", "--bind-addr=127.0.0.1:0"], {
    env: { ...process.env, GLISSA_REPORT: report },
    stdio: ["ignore", "pipe", "ignore"],
    detached: true,
  });
  children.push(server);
  let printed = "";
  server.stdout.on("data", (chunk: Buffer) => (printed += chunk.toString()));
  return waitFor("code-server's address", () => /listening on (http\S+)/.exec(printed)?.[1]);
}

function openWindow(address: string): void {
  const offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  const flags = ["--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-port=0", ...offline];
  flags.push(`--user-data-dir=${folder("chromium")}`, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []));
  const page = `${address}?folder=${encodeURIComponent(folder("project"))}`;
  children.push(spawn("chromium", [...flags, page], { stdio: "ignore", detached: true }));
}

async function waitFor<T>(what: string, look: () => T | undefined): Promise<T> {
  for (let tries = 0; tries < 1500 && !isInterrupted; tries++) {
    const found = look();
    if (found !== undefined) return found;
    await sleep(200);
  }
  throw new Error(`never came: ${what}`);
}

async function main(): Promise<void> {
  const flags = [`--config=${join(scratch, "config.yaml")}`, `--extensions-dir=${folder("extensions")}`];
  flags.push(`--user-data-dir=${folder("data")}`);
  // The tests need text that is not saved.
  const settings = { "files.autoSave": "off", "files.refactoring.autoSave": false, "extensions.autoCheckUpdates": false };
  writeFileSync(join(folder("data", "User"), "settings.json"), JSON.stringify(settings));
  try {
    install(flags);
    openWindow(await startServer(flags));
    const text = await waitFor("the report", () => (existsSync(report) ? readFileSync(report, "utf8") : undefined));
    console.log(text);
    process.exitCode = text.startsWith("VS Code: every test passed") ? 0 : 1;
  } finally {
    // Each is the leader of a group of processes.
    for (const child of children.reverse()) {
      if (child.pid === undefined || child.exitCode !== null) continue;
      process.kill(-child.pid, "SIGKILL");
      await once(child, "exit");
      child.stdout?.destroy();
    }
    rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
  }
}

// The children are in groups of their own, so a signal to this process would leave them running.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => (isInterrupted = true));

void main();
