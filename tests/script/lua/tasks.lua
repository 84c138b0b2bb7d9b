local expect = require("expect")
local log, saw = expect.log()

local Blinker = belay.component("Blinker")
function Blinker:run()
  while true do
    belay.wait(2)
    log("blink" .. belay.tick())
  end
end
function Blinker:update() log("u" .. belay.tick()) end
function Blinker:on_ping() log("ping") end

local level, blinker, owned, cancelled
belay.on("start", function()
  level = belay.add_space("level")
  assert(level == belay.space("level") and level:name() == "level" and belay.space("none") == nil)
  blinker = level:spawn({ Blinker = {} })
  assert(belay.spawn({}, { parent = blinker }):space() == level)
  expect.fails("the parent is in 'level'", function() belay.space("main"):spawn({}, { parent = blinker }) end)
  owned = belay.on("ping", function() log("owned") end, blinker)
  cancelled = belay.task(function()
    belay.wait(1)
    log("cancelled")
  end)
  assert(cancelled:valid() and cancelled:cancel())

  -- A handler outlives the coroutine that registered it.
  coroutine.wrap(function()
    belay.on("late", function() log("late") end)
  end)()
  belay.emit_after(7, "late")

  expect.fails("only in a task", belay.wait, 1)
  belay.task(function()
    expect.fails("only in a task", coroutine.wrap(belay.wait), 1)
    expect.fails("cannot close a task", coroutine.close)
    local own = coroutine.running()
    assert(pcall(belay.wait, 1))
    belay.on("prod", function() log(select(2, coroutine.resume(own)):match("cannot resume a task")) end)
    coroutine.yield()
    expect.same(belay.tick(), 2)
    belay.wait(100)
  end)
end)

local function count(iterator)
  local n = 0
  for _ in iterator do
    n = n + 1
  end
  return n
end

local steps = {
  [2] = function()
    saw("u1")
    level:pause()
    belay.emit("ping")
    blinker:send("ping")
    saw("ping")
    assert(level:paused() and count(belay.query("Blinker")) == 0 and count(level:query("Blinker")) == 1)
  end,
  [5] = function()
    saw("")
    level:resume()
    belay.emit("ping")
    belay.emit("prod")
    saw("owned ping cannot resume a task")
  end,
  [8] = function()
    saw("u5 blink5 u6 u7 blink7 late")
    level:remove()
    assert(not level:valid() and not blinker:valid() and not owned:valid())
    assert(belay.add_space("level") ~= level)
    expect.fails("stale handle: cannot read 'spawn' of a removed space", function() level:spawn({}) end)
  end,
}
belay.on("tick", function() (steps[belay.tick()] or table.pack)() end)

-- A query may be left by a wait, and the world may change under it.
belay.component("Item", { n = 0 })
local seen = {}
belay.task(function()
  belay.wait(1)
  local items = {}
  for n = 1, 4 do
    items[n] = belay.spawn({ Item = { n = n } })
  end
  for _, item in belay.query("Item") do
    seen[#seen + 1] = item.n
    items[2]:destroy()
    belay.wait(1)
    belay.spawn({ Item = { n = 9 } })
  end
end)

expect.finish(12, function()
  saw("")
  expect.same(table.concat(seen, " "), "1 3 4")
end)
