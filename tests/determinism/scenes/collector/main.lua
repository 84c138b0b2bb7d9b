-- Prints when weak tables clear, among objects of many ages and large string buffers.
local values, keys = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })
local Keeper = belay.component("Keeper", { held = {} })

local function count(t)
  local n = 0
  for _ in pairs(t) do
    n = n + 1
  end
  return n
end

function Keeper:update()
  local tick = belay.tick()
  for i = 1, math.random(20) do
    local object = { tick }
    values[tick * 100 + i], keys[object] = object, { object }
    if math.random(2) == 1 then self.held[math.random(60)] = object end
  end
  if belay.held(1, "a") then self.text = ("x"):rep(1000):rep(math.random(3, 200)):gsub("xx", "y", 50):sub(1, 3000) end
  print(tick, count(values), count(keys))
end

belay.on("start", function() belay.spawn({ Keeper = {} }) end)
