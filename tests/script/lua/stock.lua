-- Run by stock Lua and by Belay, which must agree on every line. Nothing here depends on the order of keys.
---@diagnostic disable: discard-returns, missing-parameter, redundant-parameter
local lines = {}

local function try(action, ...)
  local results = table.pack(pcall(action, ...))
  for i = 1, results.n do
    local kind = type(results[i])
    results[i] = (kind == "table" or kind == "function" or kind == "thread") and kind or tostring(results[i])
  end
  lines[#lines + 1] = table.concat(results, " | ")
end

local function walk(t, step)
  local count = 0
  for key in pairs(t) do
    count = count + 1
    if step then step(t, key) end
  end
  return count, next(t) == nil
end

local function mixed(n)
  local t = {}
  for i = 1, n do
    t[i], t["k" .. i] = i, i
  end
  return t
end

try(pairs)
try(pairs, nil)
try(function() return select("#", pairs({})) end)
try(walk, nil)
try(walk, 5)
try(pairs, setmetatable({}, { __pairs = function() return 1, 2, 3, 4, 5 end }))
try(coroutine.wrap(function() return pairs(setmetatable({}, { __pairs = coroutine.yield })) end))
for _, n in ipairs({ 0, 1, 5, 100 }) do
  try(walk, mixed(n), function(t, key) t[key] = nil end)
  try(walk, mixed(n), function(t, key) t[key] = 0 end)
  try(walk, table.pack(table.unpack(mixed(n))), function(t)
    for key in pairs(t) do
      t[key] = nil
    end
  end)
  try(function()
    local t, count = mixed(n), 0
    for key in next, t do
      t[key], count = nil, count + 1
      next(t)
    end
    return count
  end)
  try(function()
    local t, count = mixed(n), 0
    local iterate = pairs({ 1 })
    for _ in iterate, t do
      for _ in next, t do
        count = count + 1
      end
    end
    return count
  end)
end
try(walk, { 1, 2, 3, 4 }, function(t) t[3] = nil end)
try(next)
try(next, 1)
try(next, {})
try(next, {}, "absent")
try(next, { 1, 2 }, 1)
try(next, { 1, 2 }, 2)
try(next, { a = 1 }, 0 / 0)

local function sorted(list, less)
  table.sort(list, less)
  return table.concat(list, ",")
end
try(table.sort)
try(table.sort, "text")
try(table.sort, {}, 5)
try(table.sort, { 2, 1 }, 5)
try(sorted, { 3, 1, 2 })
try(sorted, { "b", "a", "C" })
try(sorted, { {}, {} })
try(sorted, { 3, 1, 2, 5, 4 }, function() return true end)
try(sorted, { 3, 1, 2 }, function() return true end)
try(sorted, { 1, 1, 1, 1, 1, 2 }, function(a, b) return a <= b end)
try(sorted, { 4, 2, 3, 1 }, function(a, b) return a >= b end)
try(sorted, { 2, 1 }, function() error("boom") end)
try(function()
  local data = { 3, 1, 2 }
  table.sort(setmetatable({}, { __index = data, __newindex = data, __len = function() return 3 end }))
  return table.concat(data)
end)

for _, arguments in ipairs({ { 1 }, { 5, 5 }, { "7", 7.0 }, { -1 }, { 2, 1 }, { 1.5 }, { 1, 2, 3 }, { "x" }, { {}, 1 } }) do
  try(math.random, table.unpack(arguments))
end
try(function() return math.type(math.random(0)), math.type(math.random()), math.type(math.random(math.mininteger, math.maxinteger)) end)
try(math.randomseed, 42)
try(math.randomseed, 1, 2)
try(math.randomseed, "x")
for _, name in ipairs({ "sin", "cos", "tan", "asin", "acos", "atan", "exp", "log" }) do
  try(math[name])
  try(math[name], "x")
  try(function() return ("%.12g"):format(math[name]("0.5")) end)
end
try(math.log, 8, 2)
try(math.log, 0)
try(math.atan, 1, {})

try(tostring)
for _, value in ipairs({ 1, -0.0, 1e15, 0.1, math.huge, math.mininteger, "text", true }) do
  try(tostring, value)
  try(string.format, "%s|%8s|%-8.2s|%q|%%", value, value, value, value)
end
try(tostring, setmetatable({}, { __tostring = function() return "mine" end }))
try(tostring, setmetatable({}, { __tostring = function() return {} end }))
try(string.format)
try(string.format, 12)
for _, pattern in ipairs({ "%", "%y", "%d", "%s %s", "%5%", "%p", "%10p", "%.3p", "%c", "%100s", "%-+s", "%a", "%i" }) do
  try(string.format, pattern, 1.5)
end
try(string.format, "%q", {})
try(string.format, "%10s", "a\0b")
try(string.format, "%s", nil)

try(coroutine.resume)
try(coroutine.resume, coroutine.create(error), "boom")
try(coroutine.resume, coroutine.create(coroutine.yield), 1, 2, 3)
try(coroutine.resume, coroutine.create(function() end), 1, 2)
try(coroutine.resume, coroutine.running())
try(coroutine.wrap)
try(coroutine.wrap(function() error("boom") end))
try(coroutine.wrap(function() error({}) end))
try(function()
  local once = coroutine.wrap(function() end)
  once()
  once()
end)
try(coroutine.close, coroutine.running())
try(coroutine.close, 1)
try(coroutine.wrap(function() return 1, coroutine.close() end))
try(function()
  local co = coroutine.create(function()
    local _ <close> = setmetatable({}, { __close = function() error("closing") end })
    coroutine.yield()
  end)
  coroutine.resume(co)
  return coroutine.close(co)
end)

try(load)
try(load, {})
try(load, "return +")
try(load, "return 1", "=name", "b")
try(load, function() return {} end)
try(load, function() error("reader") end)
try(function()
  local pieces = { "return 2 ", "^ 3" }
  return assert(load(function() return table.remove(pieces, 1) end))()
end)
try(setmetatable, 1, {})
try(setmetatable, {}, 1)
try(collectgarbage, "nonsense")

local sources = {
  "return -2 ^ 2, 2 ^ -2, 2 ^ 3 ^ 2, -2 ^ -3 ^ 0, not 2 ^ 3, (#'abc') ^ 1",
  "return '2' ^ '3', '0x10' ^ 1, 2 ^ '3' .. ''",
  "return 'a' ^ 3",
  "return 3 ^ 'a'",
  "return '3' ^ {}",
  "return '3' ^ setmetatable({}, { __pow = function() return 'right' end })",
  "return 'a^b', \"^\\\"^\", [[^]], [==[]]^]==], '\\z\n ^' -- ^ [[\n, --[[ ^\n]] 2 --[=[ ^ ]=] ^ --\n 3",
  "local x\nreturn 1,\n\nx\n^\n3",
  "local x = 1\r\n\n\rreturn x ^ y",
  "local x return (function() return 3 ^ x end)()",
  "local t = {} return t.a ^ 3",
  "local t = { {} } return t[1][2] ^ 3",
  "local t, k = {}, 1 return t[k] ^ 3",
  "local t = {} return 3 ^ t['two words']",
  "local x return (x) ^ 3",
  "local function f() end return f() ^ 3",
  "return true ^ 3",
  "return setmetatable({}, { __name = 'Thing' }) ^ 3",
  "return setmetatable({}, { __pow = 5 }) ^ 3",
  "return setmetatable({}, { __pow = function(_, n) return n, 'dropped' end }) ^ 3",
  "return coroutine.wrap(function() return setmetatable({}, { __pow = function() coroutine.yield(7) end }) ^ 3 end)()",
  "local function f(...) return ... ^ 3, 3 ^ ..., select('#', 2 ^ ...) end return f(2, 5)",
  "local x = 2 ^ 3\n(function() y = 1 end)() return x, y",
  "local x = 2 ^ 3 ^ 1 (type)(1) return x",
  "local o = { n = 2 } function o:f() return 3 end return o:f() ^ o.n ^ o:f'' ^ 0, o:f{} ^ o['n']",
  "return (function() if true then for _ = 1, 1 do return 2 end end end)() ^ 3, 3 .. 2 ^ 3 .. 1",
  "return 0x1p-1^3, 1e+1^3, 2.^3, .5^3, 0xe+1^3, 3//2^1, 3~=2^1",
  "local belay_power, belay_power2 = 2, 3 return belay_power ^ belay_power2",
  "local t = { [2 ^ 3] = 2 ^ 4; 2 ^ 5 } goto done ::done:: return t[8], t[1]",
  "local i = 0 repeat i = i + 1 until i ^ 3 > 20 while i ^ 3 < 100 do i = i + 1 end return i",
  "global x, tostring x = 2 return tostring(x ^ 3)",
  "return 2 ^",
  "return 2 ^ 3 -- no line end",
  "local order = {} local function f(n) order[#order + 1] = n return n end return f(1) ^ f(2) ^ f(3), table.concat(order)",
}
for _, source in ipairs(sources) do
  try(function() return assert(load(source, "=source", "t", setmetatable({}, { __index = _G })))() end)
end

return table.concat(lines, "\n")
