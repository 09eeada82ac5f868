// A shader may include a file that VS Code takes for C++ or for plain text. The server must know its unsaved text, or a
// rename would land in the wrong columns. The client library sends only GLSL, so this sends the others once they change.

import { type TextDocument, workspace } from "vscode";
import { type Disposable, type LanguageClient, State } from "vscode-languageclient/node";

export function followOtherLanguages(client: LanguageClient): Disposable[] {
  const followed = new Set<string>();
  const convert = client.code2ProtocolConverter;
  const notify = (method: string, params: object): void => {
    if (client.isRunning()) void client.sendNotification(`textDocument/${method}`, params);
  };
  const follow = (document: TextDocument): void => {
    if (document.uri.scheme !== "file" || document.languageId === "glsl") return;
    followed.add(document.uri.toString());
    notify("didOpen", convert.asOpenTextDocumentParams(document));
  };
  const followUnsaved = (): void => {
    followed.clear();
    workspace.textDocuments.filter((document) => document.isDirty).forEach(follow);
  };

  followUnsaved();
  return [
    workspace.onDidChangeTextDocument((event) => {
      const { document } = event;
      if (!followed.has(document.uri.toString())) follow(document);
      else notify("didChange", convert.asChangeTextDocumentParams(event, document.uri, document.version));
    }),
    // VS Code restores unsaved text when a window is opened again.
    workspace.onDidOpenTextDocument((document) => {
      if (document.isDirty) follow(document);
    }),
    workspace.onDidCloseTextDocument((document) => {
      if (followed.delete(document.uri.toString())) notify("didClose", convert.asCloseTextDocumentParams(document));
    }),
    // A server that was started again knows none of them.
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) setTimeout(followUnsaved);
    }),
  ];
}
