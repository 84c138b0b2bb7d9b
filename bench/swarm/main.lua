-- A busy game for the benchmarks: two swarms of ships that chase and shoot each other, steered by the players' sticks.
-- Ships hold handles to things that die, run tasks, spawn shots and raise effects. The host says how many there are.

---@type fun(): integer
local ship_count = _G["ship_count"]
local SIZE = 2000
local store = belay.store

---@param slot integer
local function launch(slot)
  store.ships[slot] = belay.spawn({
    Transform = { x = math.random(SIZE), y = math.random(SIZE) },
    Velocity = {},
    Shape = { radius = 6 },
    Ship = { slot = slot, seat = slot % 2 + 1 },
  })
end

local Ship = belay.component("Ship", { slot = 0, seat = 1, hp = 3, target = false })

function Ship:run()
  while true do
    belay.wait(math.random(60, 180))
    if belay.valid(self.target) then
      local at = self.entity.Transform
      belay.spawn({
        Transform = { x = at.x, y = at.y },
        Velocity = {},
        Lifetime = { remaining = 0.75 },
        Shot = { target = self.target },
      })
    end
  end
end

---@param dt number
function Ship:update(dt)
  if not belay.valid(self.target) then
    self.target = store.ships[math.random(math.floor(#store.ships / 2)) * 2 + 1 - self.seat]
  end
  local at, goal, velocity = self.entity.Transform, self.target.Transform, self.entity.Velocity
  local dx, dy = goal.x - at.x, goal.y - at.y
  local pull = 200 * dt / math.sqrt(dx * dx + dy * dy + 1)
  velocity.x = velocity.x * 0.98 + dx * pull + belay.axis(self.seat, "x")
  velocity.y = velocity.y * 0.98 + dy * pull + belay.axis(self.seat, "y")
end

function Ship:on_hit()
  self.hp = self.hp - 1
  if self.hp > 0 then return end
  belay.effect("sound", { file = "wreck.wav" })
  store.wrecks = store.wrecks + 1
  launch(self.slot)
  self.entity:destroy()
end

local Shot = belay.component("Shot", { target = false })

function Shot:update()
  if not belay.valid(self.target) then return end
  local at, goal, velocity = self.entity.Transform, self.target.Transform, self.entity.Velocity
  local dx, dy = goal.x - at.x, goal.y - at.y
  local distance = math.sqrt(dx * dx + dy * dy)
  if distance < 20 then
    self.target:send("hit")
    self.entity:destroy()
  else
    velocity.x, velocity.y = dx / distance * 900, dy / distance * 900
  end
end

belay.on("start", function()
  store.ships, store.wrecks = {}, 0
  for slot = 1, ship_count() do
    launch(slot)
  end
end)
