-- Every binding meets every odd value: it may raise an error, and must not crash.
local expect = require("expect")
local pcall, ipairs, pairs, type, next = pcall, ipairs, pairs, type, next
local Thing = belay.component("Thing", { list = {} })
function Thing:on_x() return self.list end

local function trap() error("a metamethod ran") end

belay.on("start", function()
  local dead = belay.spawn({ Thing = {}, Transform = {} })
  local removed = belay.add_space("gone")
  local cycle = {}
  cycle.Thing, cycle.parent, cycle[cycle] = cycle, cycle, cycle
  local hostile = { __index = trap, __newindex = trap, __len = trap, __pairs = trap, __tostring = trap, __call = trap }
  local odd = { dead, dead.Thing, dead.Transform, removed, cycle, setmetatable({}, hostile), Thing, belay, _G }
  dead:destroy()
  removed:remove()
  for _, value in ipairs({ 0 / 0, math.huge, math.mininteger, math.maxinteger, -1, 1, 0.5, "", "x", "Thing", "\0" }) do
    odd[#odd + 1] = value
  end
  for _, value in ipairs({ false, true, trap, coroutine.create(trap), belay.task(function() end) }) do
    odd[#odd + 1] = value
  end
  odd[#odd + 1] = { Thing = 1, Transform = { x = {} } }
  odd[#odd + 1] = { Text = { text = cycle }, prefab = "none" }

  local live, space = belay.spawn({ Transform = {} }), belay.space("main")
  local functions = { live.Transform.world_position, belay.on("never", trap).cancel, belay.query("Thing") }
  for name in
    ("valid id number space destroy recreate add remove parent set_parent children send send_after"):gmatch("%S+")
  do
    functions[#functions + 1] = live[name]
  end
  for name in ("name spawn query pause resume paused remove"):gmatch("%S+") do
    functions[#functions + 1] = space[name]
  end
  for name, value in pairs(belay) do
    if type(value) == "function" and name ~= "task" and name ~= "on" then functions[#functions + 1] = value end
  end
  for _, value in ipairs({ next, pairs, pairs({ 1 }), (pairs({ a = 1 })), tostring, string.format, table.sort, require }) do
    functions[#functions + 1] = value
  end
  for _, value in ipairs({ math.random, coroutine.resume, coroutine.wrap, coroutine.close, debug.traceback, load }) do
    functions[#functions + 1] = value
  end
  functions[#functions + 1] = function(a, b) return a[b] end
  functions[#functions + 1] = function(a, b, c) return a ^ b ^ c end
  functions[#functions + 1] = function(a, b) belay.spawn({ Transform = {} }).Transform[a] = b end
  functions[#functions + 1] = function(a) belay.on("never", trap, a) end

  -- Bindings use none of what a script can replace.
  local strings = getmetatable("")
  local saved = { index = strings.__index, rawget = rawget, setmetatable = setmetatable }
  strings.__index, _G.rawget, _G.setmetatable = trap, trap, trap
  local refused = 0
  for _, action in ipairs(functions) do
    for i = 1, #odd + 1 do
      local e = belay.spawn({ Transform = {}, Thing = {} })
      for j = 1, #odd + 1, 2 do
        local a, b = odd[i], odd[(i + j) % (#odd + 1)]
        for _, ok in ipairs({ (pcall(action, a, b, a)), (pcall(action, e, a, b)), (pcall(action, space, a, b)) }) do
          refused = refused + (ok and 0 or 1)
        end
      end
      e:destroy()
    end
  end
  strings.__index, _G.rawget, _G.setmetatable = saved.index, saved.rawget, saved.setmetatable
  assert(refused > 10000, refused)
end)

expect.finish(1)
