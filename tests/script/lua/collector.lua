-- Old strings grow by less than brings a full collection, and by more than makes Lua switch to major collections,
-- each of which takes many steps.
local weak, old = setmetatable({}, { __mode = "v" }), {}
for i = 1, 20000 do
  old[i] = {}
end

belay.on("tick", function()
  assert(weak[1] == nil)
  weak[1] = {}
  for i = 1, belay.tick() == 1 and 2500 or 0 do
    old[i].text = ("x"):rep(400) .. i
  end
end)

require("expect").finish(12)
