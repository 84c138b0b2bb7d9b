-- Uses all of the released Lua API, and every kind of saved value. Later releases must run it unchanged, with the
-- output, save and replay stored in ../files.
local store = belay.store
local Vec = belay.register("Vec", { __index = { unit = "m" } })
belay.version(2, function(from) print("migrated", from) end)
local Keeper = belay.component("Keeper", { count = 0, _cache = {} }, {
  version = 3,
  renamed_from = { "Holder" },
  migrate = function(fields) fields.count = 0 end,
})

function Keeper:start() self.count = self.entity:number() end
function Keeper:loaded() print("loaded", self.entity, self.component, self.space:name(), self.count, self.friend) end
function Keeper:run() belay.wait() end
function Keeper:update(dt) self.count = self.count + dt end
function Keeper:stop() print("stop", self.entity) end
function Keeper:on_ring(what) print(belay.tick(), "ring", self.entity, what[1]) end

belay.on("start", function()
  local level, gone = belay.add_space("level"), belay.add_space("gone")
  local tower = level:spawn({ Transform = { y = 2 } }, { prefab = "tower" })
  local extra = belay.spawn({ Text = { text = "é" }, Camera = {}, Lifetime = { remaining = 99 } }, { parent = tower })
  local dead = gone:spawn({ Keeper = {} })
  extra:set_parent(tower:children()[1])
  extra:add("Keeper", { friend = extra:parent() })
  print(extra:remove("Camera"), extra:space() == belay.space("level"), belay.entity(extra:id()) == extra)
  local shared = setmetatable({ 1, 2.0, "3", math.mininteger, 0 / 0 }, Vec)
  shared.self = shared
  store.values = { shared, shared, tower.Keeper, tower.Sprite.frame, level, gone, dead, dead.Keeper, store }
  store.set = { [tower.Keeper] = 1, [shared] = 2, [true] = 3, ["$key"] = "\255" }
  gone:remove()
  print(dead:valid(), dead:destroy(), belay.valid(gone), level:valid(), belay.is_empty(store))
  belay.spawn({ Velocity = { x = 1 } }):recreate({ Velocity = { x = 3 } }, { prefab = "base" })
  tower:send("ring", { "now" })
  tower:send_after(70, "ring", { "later" })
  belay.emit_after(65, "ring", { "all" })
  belay.emit("ring", { "at once" })
  local task = belay.task(function() belay.wait(5) end, tower)
  print(task:valid(), task:cancel(), belay.on("never", print, tower):cancel())
  belay.effect("sound", { file = "none.wav" })
end)

belay.on("loaded", function()
  local values = store.values
  print(values[1] == values[2].self, values[1].unit, table.unpack(values[1]))
  print(
    values[3].data[1].x,
    values[3].data[2][2.5]:byte(),
    values[3].data[3] == Vec,
    values[4].width,
    values[5]:paused()
  )
  print(belay.valid(values[6]), belay.valid(values[7]), belay.valid(values[8]), values[9] == store)
  for _, value in pairs(store.set) do
    print(("%q"):format(value):byte(1, 2))
  end
end)

belay.on("tick", function()
  local tick, level = belay.tick(), store.values[5]
  if tick == 55 then level:pause() end
  if tick == 62 then level:resume() end
  if tick % 20 ~= 0 then return end
  for seat = 1, belay.player_count() do
    print(
      belay.connected(seat),
      belay.held(seat, "jump"),
      belay.pressed(seat, "a"),
      belay.released(seat, "b"),
      belay.axis(seat, "x")
    )
  end
  for e, keeper, transform in belay.query("Keeper", "Transform") do
    print(e, keeper.count, transform:world_position().x, math.random(100), level:query("Text")() ~= nil)
  end
end)
