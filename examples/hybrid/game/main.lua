---@diagnostic disable: undefined-global
-- The host binds `physics`. Scripts::definitions() writes what an editor needs to know of it.

---@class Jumper : belay.Component
---@field name string
---@field height number
---@field jumps integer
local Jumper = belay.component("Jumper", { name = "flea", height = 0.8, jumps = 0 })

function Jumper:run()
  local body = self.entity.Body
  while true do
    if body:grounded() then
      body:push(physics.speed_to_reach(self.height))
      self.jumps = self.jumps + 1
    end
    belay.wait(1)
  end
end

---@param name string
function Jumper:on_rename(name) self.name = name end

belay.on("start", function() belay.spawn({ Body = {}, Jumper = {} }) end)
