local expect = require("expect")
local log, saw = expect.log()

local First = belay.component("First", { name = "" })
local Second = belay.component("Second", { name = "" })
for mark, type in pairs({ f = First, s = Second }) do
  function type:start() log("+" .. mark .. self.name) end
  function type:stop() log("-" .. mark .. self.name) end
  function type:update() log(mark .. self.name) end
  function type:on_ping(n) log(mark .. self.name .. n) end
end

-- A type inherits callbacks through its metatable.
local Heir = belay.component("Heir", { name = "heir" })
setmetatable(Heir, { __index = { on_poke = function(self) log(self.name) end } })

local Meddler = belay.component("Meddler")
function Meddler:update()
  log("m" .. self.name)
  if self.act then self:act() end
  self.act = nil
end

local function both(name, options) return belay.spawn({ Second = { name = name }, First = { name = name } }, options) end

local a, b
belay.on("start", function()
  expect.same(belay.tick(), 0)
  a = both("a")
  b = both("b", { parent = a })
  saw("+fa +sa +fb +sb")
  local handler = belay.on("ping", function(n) log("on" .. n) end)
  belay.emit("ping", 1)
  saw("on1 fa1 fb1 sa1 sb1")
  b:send("ping", 2)
  saw("fb2 sb2")
  assert(handler:cancel() and not handler:cancel() and not handler:valid())
  belay.emit_after(1, "ping", 3)
  belay.task(function()
    log("task")
    belay.wait(1)
    log("woke")
  end)
  b:send_after(1, "ping", 4)
  saw("task")
  local heir = belay.spawn({ Heir = {} })
  heir:send("poke")
  heir:destroy()
  saw("heir")
  for _, name in ipairs({ "start", "loaded", "tick" }) do
    expect.fails("only Belay does", belay.emit, name)
    expect.fails("only Belay does", a.send_after, a, 1, name)
  end
  expect.fails("whole number of ticks", belay.emit_after, 0, "ping")
  expect.fails("whole number of ticks", belay.emit_after, 1.5, "ping")
  expect.fails("argument 1 of the timer.f is a function", belay.emit_after, 1, "ping", { f = print })
end)

local steps = {
  function() log("tick") end,
  function()
    saw("tick fa fb sa sb fa3 fb3 sa3 sb3 woke fb4 sb4")
    a:destroy()
    saw("-fb -sb -fa -sa")
  end,
  -- An update may destroy, spawn and add. Each entity is tested when its turn comes, and new ones wait a tick.
  function()
    local list = {}
    for i = 1, 5 do
      list[i] = belay.spawn({ Meddler = { name = i } })
    end
    list[4]:remove("Meddler")
    list[1].Meddler.act = function()
      list[2]:destroy()
      list[4]:add("Meddler", { name = "4" })
      belay.spawn({ Meddler = { name = "new" } })
    end
  end,
  function() saw("m1 m3 m4 m5") end,
  function() saw("m1 m3 m4 m5 mnew") end,
}
belay.on("tick", function() (steps[belay.tick()] or table.pack)() end)
expect.finish(#steps)
