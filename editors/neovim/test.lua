-- Drives glissa-lsp through Neovim: nvim --headless --clean -l test.lua, with the server on the PATH.

dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "glissa.lua"))
vim.cmd("filetype on")

local function await(what, condition)
  assert(vim.wait(20000, condition, 10), "never happened: " .. what)
end

local function line(buffer, number)
  return vim.api.nvim_buf_get_lines(buffer, number - 1, number, true)[1]
end

local root = vim.fn.tempname()
vim.fn.mkdir(root .. "/lib", "p")
vim.fn.writefile({ "[[shaders]]", 'files = ["*.frag"]', 'command = "glslc -Ilib -DGAIN=2.0"' }, root .. "/glissa.toml")
vim.fn.writefile({ "struct Lamp { vec3 tint; float power; };" }, root .. "/lib/lamp.glsl")
vim.fn.writefile({
  "#version 450\r",
  "#include <lamp.glsl>\r",
  "layout(binding = 0) uniform Scene { Lamp lamp; };\r",
  "layout(location = 0) out vec4 color;\r",
  "void main() { /* é𝄞 */ colr = vec4(lamp.tint * GAIN, 1); }\r",
}, root .. "/lit.frag")
vim.cmd.edit(root .. "/lit.frag")
local shader = vim.api.nvim_get_current_buf()
local function go_to(word)
  vim.api.nvim_win_set_cursor(0, { 5, line(shader, 5):find(word, 1, true) - 1 })
end

await("one diagnostic", function() return #vim.diagnostic.get(shader) == 1 end)
local diagnostic = vim.diagnostic.get(shader)[1]
assert(line(shader, 5):sub(diagnostic.col + 1, diagnostic.end_col) == "colr", vim.inspect(diagnostic))

go_to("colr")
vim.lsp.buf.code_action({ apply = true })
await("the quick fix", function() return line(shader, 5):find("color = ", 1, true) ~= nil end)
await("no diagnostic", function() return #vim.diagnostic.get(shader) == 0 end)

go_to("tint")
local client = vim.lsp.get_clients({ bufnr = shader })[1]
local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
local items = client:request_sync("textDocument/completion", params, 20000, shader).result
local labels = vim.tbl_map(function(item) return item.label end, items)
assert(vim.deep_equal(labels, { "tint", "power" }), vim.inspect(items))

vim.lsp.buf.definition()
await("the definition", function() return vim.api.nvim_buf_get_name(0):find("lamp.glsl", 1, true) ~= nil end)
assert(vim.deep_equal(vim.api.nvim_win_get_cursor(0), { 1, 19 }))
local header = vim.api.nvim_get_current_buf()

vim.api.nvim_set_current_buf(shader)
go_to("tint")
vim.lsp.buf.rename("hue")
await("the rename", function() return line(shader, 5):find("lamp.hue * GAIN", 1, true) ~= nil end)
assert(line(header, 1) == "struct Lamp { vec3 hue; float power; };", line(header, 1))

-- Neovim waits a little before it sends the change to the header, which is not saved.
await("the SPIR-V", function() return pcall(vim.cmd, "GlissaSpirv") end)
assert(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n"):find('0 "hue"', 1, true))

-- A header in another language is renamed as it is in its buffer, and a closed one as Neovim will read it.
vim.fn.writefile({ "const float bias = 1.0;" }, root .. "/math.h")
vim.fn.writefile({ "/* \233 */ const float twice = bias * 2.0;" }, root .. "/latin.glsl")
local lines = { "#version 330", '#include "math.h"', '#include "latin.glsl"', "", "float x = bias;" }
vim.fn.writefile(lines, root .. "/a.fs")
vim.cmd.edit(root .. "/math.h")
header = vim.api.nvim_get_current_buf()
vim.api.nvim_buf_set_lines(header, 0, 0, true, { "// Not saved." })
vim.cmd.edit(root .. "/a.fs")
shader = vim.api.nvim_get_current_buf()
await("the server for a.fs", function() return #vim.lsp.get_clients({ bufnr = shader }) == 1 end)
go_to("bias")
vim.lsp.buf.rename("shift")
await("the second rename", function() return line(shader, 5) == "float x = shift;" end)
assert(line(header, 2) == "const float shift = 1.0;", line(header, 2))
assert(line(vim.fn.bufnr(root .. "/latin.glsl"), 1) == "/* é */ const float twice = shift * 2.0;")

local offered
vim.ui.select = function(builds) offered = builds end
params = { textDocument = { uri = vim.uri_from_bufnr(shader) } }
local lens = client:request_sync("textDocument/codeLens", params).result[1]
client:exec_cmd(lens.command, { bufnr = shader })
assert(offered[1]:find("guessed", 1, true), vim.inspect(offered))
print("Neovim: every step passed\n")
