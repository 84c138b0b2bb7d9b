-- Random uses of views, against plain tables. The world often changes between a read and the write or call after it.
local expect = require("expect")
local same = expect.same

local models = {}

local function renew(i)
  local entity = belay.spawn({ Transform = {} })
  models[i] = { entity = entity, view = entity.Transform, fields = { x = 0.0, y = 0.0 } }
end

local function disturb()
  local i = math.random(#models)
  local model, choice = models[i], math.random(6)
  if choice == 1 then
    model.entity:destroy()
    model.fields = nil
    renew(i)
  elseif choice == 2 then
    model.entity:remove("Transform")
    model.fields = nil
  elseif choice == 3 then
    model.entity:recreate({ Transform = { x = 5 } })
    model.fields = { x = 5.0, y = 0.0 }
  elseif model.fields then
    same(model.view.y, model.fields.y)
    assert(model.view.world_position)
  end
end

local function use(model)
  local view, name = model.view, math.random(2) == 1 and "x" or "y"
  local value = math.random(1000) + 0.0
  local function write() view[name] = value end
  if not model.fields then return expect.fails("stale handle", write) end
  same(view.x, model.fields.x)
  local position = view.world_position
  disturb()
  if model.fields then
    write()
    model.fields[name] = value
    local x, y = position(view).x, position(view).y
    assert(x == model.fields.x and y == model.fields.y)
  else
    expect.fails("stale handle", write)
    expect.fails("stale handle", position, view)
  end
end

belay.on("start", function()
  for i = 1, 3 do
    renew(i)
  end
end)

belay.on("tick", function()
  for _ = 1, 100 do
    use(models[math.random(#models)])
  end
end)

expect.finish(10)
