-- Glissa for Neovim 0.11 or later. Copy this file to `plugin/` in your configuration folder.

local suffixes = {}
for suffix in ("vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall"):gmatch("%S+") do
  suffixes[suffix] = "glsl"
end
vim.filetype.add({ extension = suffixes })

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
  root_markers = { "glissa.toml", ".git" },
  on_attach = add_commands,
})
vim.lsp.enable("glissa")
