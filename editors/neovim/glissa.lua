-- Glissa for Neovim 0.11 or later. Copy this file to `plugin/` in your configuration folder.

local suffixes = {}
local known = "vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall "
  .. "tcs tes vsh fsh gsh glh glslinc"
for suffix in known:gmatch("%S+") do
  suffixes[suffix] = "glsl"
end
-- Other languages have these suffixes too, so the text decides.
for suffix, other in pairs({ vs = "glsl", gs = "grads", fs = "fsharp", csh = "csh", slang = "shaderslang" }) do
  suffixes[suffix] = function(_, buffer)
    local text = buffer and table.concat(vim.api.nvim_buf_get_lines(buffer, 0, 200, false), "\n") or ""
    local is_glsl = text:find("#%s*version%s+%d") or text:find("%f[%w]vec[234]%f[%W]") or not text:find("%S")
    return is_glsl and "glsl" or other
  end
end
vim.filetype.add({ extension = suffixes })

-- A shader may include a file in any language, so the server is sent the text of each buffer that is changed.
local function follow_other_languages(client)
  local versions = {}
  local function send(buffer)
    local version = vim.api.nvim_buf_get_changedtick(buffer)
    local is_file = vim.bo[buffer].buftype == "" and vim.api.nvim_buf_get_name(buffer) ~= ""
    local is_news = versions[buffer] ~= version and (versions[buffer] or vim.bo[buffer].modified)
    if not is_file or not is_news or vim.bo[buffer].filetype == "glsl" then
      return
    end
    local uri = vim.uri_from_bufnr(buffer)
    local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") .. "\n"
    if versions[buffer] then
      local item = { uri = uri, version = version }
      client:notify("textDocument/didChange", { textDocument = item, contentChanges = { { text = text } } })
    else
      local item = { uri = uri, version = version, languageId = vim.bo[buffer].filetype, text = text }
      client:notify("textDocument/didOpen", { textDocument = item })
    end
    versions[buffer] = version
  end

  -- Before a request, since a buffer that is not in a window can change without an event.
  local function send_all()
    vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):each(send)
  end
  local request = client.request
  client.request = function(...)
    send_all()
    return request(...)
  end
  vim.api.nvim_create_autocmd({ "BufLeave", "BufUnload" }, {
    callback = function(event)
      if event.event == "BufLeave" then
        send(event.buf)
      elseif versions[event.buf] then
        versions[event.buf] = nil
        client:notify("textDocument/didClose", { textDocument = { uri = vim.uri_from_bufnr(event.buf) } })
      end
      return client:is_stopped()
    end,
  })
end

local function add_commands(client, buffer)
  local function ask(command, index)
    local params = { command = command, arguments = { vim.uri_from_bufnr(buffer), index } }
    local answer = client:request_sync("workspace/executeCommand", params, 10000, buffer)
    if not answer or answer.err then
      error(answer and answer.err.message or "glissa-lsp does not answer", 0)
    end
    return answer.result
  end

  vim.api.nvim_buf_create_user_command(buffer, "GlissaSpirv", function()
    local lines = vim.split(ask("glissa.spirv"), "\n")
    vim.cmd("vnew | setlocal buftype=nofile bufhidden=wipe")
    vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  end, {})

  vim.api.nvim_buf_create_user_command(buffer, "GlissaBuild", function()
    vim.ui.select(ask("glissa.builds"), { prompt = "Build" }, function(_, number)
      if number then
        ask("glissa.useBuild", number - 1)
      end
    end)
  end, {})
end

vim.lsp.config("glissa", {
  cmd = { "glissa-lsp" },
  filetypes = { "glsl" },
  root_markers = { "glissa.toml", ".git", "shaders.properties" },
  commands = {
    ["glissa.chooseBuild"] = function()
      vim.cmd("GlissaBuild")
    end,
  },
  on_init = follow_other_languages,
  on_attach = add_commands,
})
if vim.fn.executable("glissa-lsp") == 1 then
  vim.lsp.enable("glissa")
else
  local advice = "glissa-lsp is not on the PATH. Take it from a release archive, "
    .. "or run `cargo install --locked --path crates/glissa-lsp` in a checkout."
  vim.api.nvim_create_autocmd("FileType", {
    pattern = "glsl",
    once = true,
    callback = function()
      vim.notify(advice, vim.log.levels.WARN)
    end,
  })
end
