-- Feeds every inexact function back into itself, so that one differing bit changes all that follows.
local Orbit = belay.component("Orbit", { x = 0.5 })

function Orbit:update()
  local x = self.x
  x = math.sin(x * 97) + math.cos(x * 89) + math.tan(x) + math.asin(x % 1) + math.acos(x % 1) + math.atan(x, 0.3)
  x = math.exp(x % 3) + math.log(1 + x % 5) + math.log(2 + x % 5, 3) + (1 + x % 2) ^ 2.7 + math.random()
  self.x = x % 1
  local t, v = self.entity.Transform, self.entity.Velocity
  t.rotation, v.x = x, x * belay.axis(1, "x")
  self.x = (self.x + t:world_position().x) % 1
end

belay.on("start", function()
  local parent
  for i = 1, 20 do
    parent = belay.spawn({ Orbit = { x = i / 21 }, Transform = { x = i }, Velocity = {} }, { parent = parent })
  end
end)
