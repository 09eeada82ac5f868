// Starts glissa-lsp, and gives its two commands their windows.

import { commands, type ExtensionContext, Uri, ViewColumn, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const WATCHED =
  "**/{glissa.toml,compile_commands.json,build.ninja," +
  "*.glsl,*.glslh,*.h,*.inc,*.vert,*.tesc,*.tese,*.geom,*.frag,*.comp,*.task,*.mesh,*.rgen,*.rint,*.rahit,*.rchit,*.rmiss,*.rcall}";

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("glissa").get("server", "glissa-lsp");
  const fileEvents = workspace.createFileSystemWatcher(WATCHED);
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "glsl" }));
  const client = new LanguageClient("glissa", "Glissa", { command }, { documentSelector, synchronize: { fileEvents } });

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
    fileEvents,
    workspace.registerTextDocumentContentProvider("glissa-spirv", {
      provideTextDocumentContent: (uri) => listings.get(uri.toString()),
    }),
    workspace.onDidCloseTextDocument((document) => listings.delete(document.uri.toString())),
    commands.registerTextEditorCommand("glissa.showSpirv", (editor) => void showSpirv(editor.document.uri).catch(tell)),
    commands.registerTextEditorCommand("glissa.chooseBuild", (editor) => void chooseBuild(editor.document.uri).catch(tell)),
  );
  await client.start();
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
