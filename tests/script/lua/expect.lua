-- What the Lua tests share. Each calls `finish` on the tick by which all its checks have run.
local expect = {}

function expect.same(actual, expected)
  if actual == expected and math.type(actual) == math.type(expected) then return end
  error(("expected %s, got %s"):format(expected, actual), 2)
end

function expect.fails(part, action, ...)
  local ok, message = pcall(action, ...)
  if ok then error("no error, where one should say: " .. part, 2) end
  if not message:find(part, 1, true) then error(("expected %q in %q"):format(part, message), 2) end
  return message
end

-- A list of words that gives them up when it is compared.
function expect.log()
  local words = {}
  local function add(word) words[#words + 1] = tostring(word) end
  local function saw(expected)
    local text = table.concat(words, " ")
    words = {}
    if text ~= expected then error(("expected %q, got %q"):format(expected, text), 2) end
  end
  return add, saw
end

function expect.finish(tick, last_checks)
  belay.on("tick", function()
    if belay.tick() ~= tick then return end
    if last_checks then last_checks() end
    print("ok")
  end)
end

return expect
