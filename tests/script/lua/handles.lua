local expect = require("expect")
local same, fails = expect.same, expect.fails

belay.component("Bag", { items = { "rope" } })

local function stale(member, use)
  local message = fails("stale handle", use)
  assert(message:find("^main.lua:%d+: "), message)
  assert(message:find(member, 1, true), message)
end

belay.on("start", function()
  local e = belay.spawn({ Transform = { x = 1 }, Bag = {} })
  local view, bag, id = e.Transform, e.Bag, e:id()
  assert(e == belay.entity(id) and view == e.Transform and e.Velocity == nil)
  assert(belay.valid(e) and belay.valid(view) and belay.valid(bag) and view:valid())
  assert(not belay.valid(nil) and not belay.valid(false) and not belay.valid({}) and not belay.valid(id))
  same(tostring(e), "entity #1")
  same(({ [e] = "found" })[belay.entity(id)], "found")
  assert(bag.entity == e and bag.space == belay.space("main") and bag.component == "Bag")

  -- A view follows its component through a removal and a recreate.
  same(e:remove("Transform"), true)
  same(e:remove("Transform"), false)
  stale("'x'", function() return view.x end)
  e:add("Transform", { x = 2 })
  same(view.x, 2.0)
  e:recreate({ Transform = { x = 3 } })
  same(view.x, 3.0)
  stale("'items'", function() return bag.items end)
  stale("'items'", function() bag.items = 1 end)
  stale("Bag", function() return pairs(bag) end)
  assert(next(bag) == nil and not belay.valid(bag))
  fails("protected metatable", setmetatable, bag, nil)

  local destroy = e.destroy
  same(e:destroy(), true)
  local heir = belay.spawn({ Transform = {} })
  assert(heir ~= e and belay.entity(id) == nil and not e:valid() and e:id() == id)
  same(destroy(e), false)
  assert(tostring(e):find("destroyed") and tostring(view):find("destroyed") and tostring(bag):find("stopped"))
  stale("'Transform'", function() return e.Transform end)
  stale("'x'", function() view.x = 1 end)
  stale("'world_position'", function() return view:world_position() end)
  for _, name in ipairs({ "number", "space", "recreate", "add", "remove", "parent", "children", "send" }) do
    stale(name, function() return e[name] end)
    stale(name, function() return heir[name](e, "Bag") end)
  end
  stale("child", function() belay.spawn({}, { parent = e }) end)
  stale("child", function() heir:set_parent(e) end)
  stale("task", function() belay.task(print, e) end)

  -- A refused call changes nothing.
  fails("unknown component 'Tranform'; did you mean 'Transform'?", belay.spawn, { Bag = {}, Tranform = {} })
  fails("Transform has no field 'rotaton'; did you mean 'rotation'?", belay.spawn, { Transform = { rotaton = 1 } })
  fails('cannot set Transform.x: expected a number, got the string "1"', belay.spawn, { Transform = { x = "1" } })
  fails("did you mean 'parent'?", belay.spawn, {}, { parnet = heir })
  fails("already has one", heir.add, heir, "Transform")
  fails("Shape.color", heir.recreate, heir, { Shape = { color = "red" } })
  fails("did you mean 'Velocity'?", function() return heir.Velocty end)
  fails("use add and remove", function() heir.Bag = {} end)
  fails("its own ancestor", heir.set_parent, heir, heir)
  fails("callback", belay.spawn, { Bag = { update = 1 } })
  fails("Belay sets that one", belay.spawn, { Bag = { entity = 1 } })
  fails("only while scripts load", belay.component, "Late")
  fails("is a Bag component", belay.emit_after, 1, "x", heir:add("Bag"))
  same(heir:recreate({ Transform = true, Bag = false }).Bag, nil)
  same(belay.spawn({ Lifetime = { remaining = 0 } }), nil)
  assert(heir.Transform and belay.spawn():number() == heir:number() + 1)

  -- Initialisers are copied with their shape, and a view serves as one.
  local shared = { n = 1 }
  shared.self = shared
  local copy = belay.spawn({ Bag = { a = shared, b = shared, store = belay.store }, Transform = heir.Transform }).Bag
  assert(copy.a ~= shared and copy.a == copy.b and copy.a.self == copy.a and copy.store == belay.store)
  assert(copy.items ~= belay.spawn({ Bag = {} }).Bag.items)
end)

fails("start with a capital", belay.component, "bag")
fails("declared twice", belay.component, "Bag")
fails("C++ type", belay.component, "Transform")
fails("callback", belay.component, "Odd", { on_hit = true })
expect.finish(1)
