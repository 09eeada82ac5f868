// Starts glissa-lsp, and gives its two commands their windows.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { commands, type ExtensionContext, Uri, ViewColumn, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { followOtherLanguages } from "./follow";

function findServer(context: ExtensionContext): string {
  const carried = context.asAbsolutePath(process.platform === "win32" ? "server/glissa-lsp.exe" : "server/glissa-lsp");
  return workspace.getConfiguration("glissa").get<string>("server") || (existsSync(carried) ? carried : "glissa-lsp");
}

export async function activate(context: ExtensionContext): Promise<void> {
  const command = findServer(context);
  const failure = spawnSync(command, ["--version"]).error;
  if (failure) {
    void window.showErrorMessage(
      `Glissa cannot start its language server (${failure.message}). Put glissa-lsp from a release archive on the PATH, ` +
        'or run "cargo install --locked --path crates/glissa-lsp" in a checkout, or name it in the setting glissa.server.',
    );
    return;
  }
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "glsl" }));
  const client = new LanguageClient("glissa", "Glissa", { command }, { documentSelector });

  const listings = new Map<string, string>();
  let shown = 0;
  const showSpirv = async (shader: Uri): Promise<void> => {
    const text = await commands.executeCommand<string>("glissa.spirv", shader.toString());
    const uri = Uri.from({ scheme: "glissa-spirv", path: `${shader.path}.spvasm`, query: String(shown++) });
    listings.set(uri.toString(), text);
    await window.showTextDocument(uri, { viewColumn: ViewColumn.Beside, preserveFocus: true });
  };

  context.subscriptions.push(
    client,
    workspace.registerTextDocumentContentProvider("glissa-spirv", {
      provideTextDocumentContent: (uri) => listings.get(uri.toString()),
    }),
    workspace.onDidCloseTextDocument((document) => listings.delete(document.uri.toString())),
    commands.registerTextEditorCommand("glissa.showSpirv", (editor) => void showSpirv(editor.document.uri).catch(tell)),
    commands.registerTextEditorCommand("glissa.chooseBuild", (editor) => void chooseBuild(editor.document.uri).catch(tell)),
  );
  await client.start();
  context.subscriptions.push(...followOtherLanguages(client));
}

async function chooseBuild(shader: Uri): Promise<void> {
  const labels = await commands.executeCommand<string[]>("glissa.builds", shader.toString());
  const items = labels.map((label, index) => ({ label, index }));
  const choice = await window.showQuickPick(items, { title: "See this file as which build sees it?" });
  if (choice) {
    await commands.executeCommand("glissa.useBuild", shader.toString(), choice.index);
  }
}

// A modal message is plain text, so nothing in a shader can become a link.
function tell(error: unknown): void {
  void window.showErrorMessage("Glissa", { modal: true, detail: error instanceof Error ? error.message : String(error) });
}
